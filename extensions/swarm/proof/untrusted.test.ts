import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { callTool } from "../../../lib/work/gate/permit.ts";
import { standInForCodex } from "../../../test/support/codex.ts";
import { withoutSandbox } from "../../../test/support/sandbox.ts";
import { openSession } from "../../../test/support/session.ts";
import { asked, finding, finds, savedReport, write } from "../../../test/support/swarm.ts";
import { call, roleOf } from "../../../test/support/world.ts";

const settings = (swarm) => JSON.stringify({ drydock: { swarm } });

function script(request) {
  if (roleOf(request) === "prover") return call("submit", { command: 'test -z "$PLAIN_VARIABLE" && node src/a.js' });
  if (roleOf(request) !== "fixer") return finds(finding("throws", { line: 1 }))(request);
  return request.turn === 0 ? write("src/a.js", "2;\n") : call("submit", { status: "done", summary: "Fixed." });
}

/** The branch `theirs` breaks the code and rewrites the rules. The user's own files have other rules again. */
async function withTheirs(t, options) {
  const rules = (who) => ({
    "docs/agents.txt": `${who}-ROOT @style.md`,
    "docs/style.md": `${who}-IMPORT`,
    "src/CLAUDE.md": `${who}-NESTED`,
    "REVIEW.md": `${who}-REVIEW`,
    ".pi/settings.json": settings(who === "BASE" ? { effort: "normal" } : { effort: "quick" }),
  });
  const committed = { "src/a.js": "1;\n", ...rules("BASE") };
  const pi = await openSession(t, {
    committed,
    changed: rules("MINE"),
    script,
    env: { PLAIN_VARIABLE: "x" },
    ...options,
  });
  symlinkSync("docs/agents.txt", join(pi.cwd, "AGENTS.md"));
  pi.git("add", "AGENTS.md");
  pi.git("commit", "-qm", "Link the rules");
  pi.git("switch", "-qc", "theirs");
  pi.write({ "src/a.js": "throw new Error('wrong');\n", ...rules("THEIR") });
  pi.git("commit", "-qam", "Theirs");
  pi.git("switch", "-q", "-");
  pi.write(rules("MINE"));
  return pi;
}

test("a target is reviewed by its base's rules and settings, and a change to them is pointed out", async (t) => {
  const pi = await withTheirs(t, { trusted: true });
  const { text, details } = await pi.tool("swarm", { action: "review", target: "theirs" });
  const { changedRules, effort } = savedReport(pi, details.runId);
  const [{ system, first }] = asked(pi, "finder");
  assert.deepEqual(system.match(/(BASE|THEIR|MINE)-\w+/g), ["BASE-ROOT", "BASE-IMPORT", "BASE-NESTED"]);
  assert.match(first, /<review_rules>\s*BASE-REVIEW/);
  assert.doesNotMatch(first, /MINE-/);
  assert.equal(effort, "normal");
  assert.deepEqual(changedRules, [
    ".pi/settings.json",
    "REVIEW.md",
    "docs/agents.txt",
    "docs/style.md",
    "src/CLAUDE.md",
  ]);
  assert.match(text, /This change edits rules or settings: `\.pi\/settings\.json`/);
});

test("with nobody to ask, only a typed --prove runs a target's code", async (t) => {
  const pi = await withTheirs(t, { ui: false });
  const { text } = await pi.tool("swarm", { action: "review", target: "theirs", prove: true });
  assert.match(text, /No proof was tried.*\/swarm review theirs --prove/);
  await pi.command("/swarm review theirs --effort deep --angles correctness");
  assert.equal((await pi.tool("swarm", { action: "prove", findings: [1] })).isError, true);
  assert.equal(asked(pi, "prover").length, 0);
  assert.match(await pi.command("/swarm review theirs --prove"), /\(1 proven\)/);
  assert.deepEqual(asked(pi, "prover")[0].system.match(/(BASE|THEIR|MINE)-ROOT/g), ["BASE-ROOT"]);
  const request = { action: "review", target: "theirs", prove: true, fresh: true };
  assert.match((await callTool(pi.dock, "swarm", request, { typed: true })).text, /\(1 proven\)/);
  assert.equal(existsSync(`${pi.cwd}-swarm`), false);
});

test("/swarm prove asks before it runs a target's code", async (t) => {
  const pi = await withTheirs(t);
  await pi.command("/swarm review theirs");
  const questions = [];
  t.mock.method(pi.dock.ctx.ui, "confirm", async (...words) => questions.push(words.slice(0, 2).join(" ")) > 1);
  assert.match(await pi.command("/swarm prove 1"), /you did not agree/);
  assert.equal(asked(pi, "prover").length, 0);
  assert.match(await pi.command("/swarm prove 1"), /1 of 1 finding proven/);
  assert.match(questions[0], /Run the code of theirs\?.*Sample <sample@example.com>/);
});

test("a target's findings are fixed and merged only where it is checked out", async (t) => {
  const pi = await withTheirs(t);
  pi.git("checkout", "-q", ".");
  await pi.command("/swarm review theirs");
  for (const request of [{ findings: [1] }, { items: [{ title: "a", task: "b" }] }])
    assert.match(
      (await pi.tool("swarm", { action: "fix", ...request })).text,
      /nothing was fixed.*git switch --detach/,
    );
  pi.git("switch", "-q", "theirs");
  assert.match(await pi.command("/swarm fix 1"), /1 done/);
  pi.git("switch", "-q", "-");
  assert.match(await pi.command("/swarm merge throws"), /left out.*git switch --detach/);
  pi.git("switch", "-q", "theirs");
  await pi.command("/swarm merge");
  assert.equal(pi.read("src/a.js"), "2;\n");
});

test("Codex reads a target's files by its base's rules, and none of the user's checkout", async (t) => {
  const pi = await withTheirs(t, { settings: { drydock: { swarm: { engine: "codex" } } } });
  const requests = await standInForCodex(pi, ({ text, ranCommand }) => {
    const [, folder] = text.match(/Your working folder is (\S+)\. /);
    return ranCommand ? { findings: [] } : { cmd: `cat ${folder}/src/a.js ${pi.cwd}/REVIEW.md` };
  });
  assert.equal((await pi.tool("swarm", { action: "review", target: "theirs" })).details.complete, true);
  assert.match(requests[0].text, /folder of src\/CLAUDE\.md:\\nBASE-NESTED/);
  assert.match(requests[1].body.input.find(({ type }) => type === "function_call_output").output, /throw new Error/);
  assert.doesNotMatch(requests[1].text, /MINE-/);
});

test("no setting lets a target's code run where the sandbox cannot start", async (t) => {
  const pi = await withTheirs(t, { settings: { drydock: { lanes: { withoutSandbox: true } } } });
  withoutSandbox(pi);
  assert.match(await pi.command("/swarm review theirs --prove"), /No proof was tried: someone else's code/);
  assert.equal(asked(pi, "prover").length, 0);
});
