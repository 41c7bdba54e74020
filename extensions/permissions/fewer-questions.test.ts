import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { noteCommand } from "../../lib/session/user-input.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { editProviders } from "../../test/support/repos.ts";
import { withoutSandbox } from "../../test/support/sandbox.ts";
import { serve } from "../../test/support/server.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld } from "../../test/support/world.ts";
import { decisionsOn } from "./log.ts";

const SECRET = `made-up-${"q7Zr".repeat(6)}`;
const settingsWith = (permissions, drydock) => ({
  defaultProjectTrust: "always",
  drydock: { permissions: { mode: "auto", ...permissions }, ...drydock },
});

/** `pi.judge` puts a command to the gate without running it, and gives the record of the decision. */
async function open(t, options) {
  const pi = await openSession(t, { settings: settingsWith(), ...options });
  pi.world.script = () => '{"decision":"allow"}';
  noteCommand(pi.dock, "do the work");
  let calls = 0;
  pi.judge = async (command, more) => {
    await gateOf(pi.dock).decide({ id: `${++calls}`, tool: "bash", input: { command }, cwd: pi.cwd, ...more });
    return decisionsOn(pi.dock.ctx).at(-1);
  };
  return pi;
}

test("the model's yes holds for the same command in the same folder, on the same branch", async (t) => {
  const pi = await open(t, { changed: { "sub/a": "" } });
  const start = pi.session.sessionManager.getLeafId();
  await pi.judge("ls");
  for (const command of ["mytool > out", "mytool > out", "mytool  > out"]) await pi.judge(command);
  assert.equal(pi.requests.length, 2);
  await pi.judge("mytool > out", { cwd: `${pi.cwd}/sub` });
  assert.equal(pi.requests.length, 3);
  pi.session.sessionManager.branch(start);
  await pi.judge("mytool > out");
  assert.equal(pi.requests.length, 4);
  pi.dock.settings.permissions.protected = ["out"];
  assert.equal((await pi.judge("mytool > out")).outcome, "refused");
});

test("a decision model is asked, billed, and believed only when it is sure", async (t) => {
  const bodies = [];
  let answer = null;
  const { url, seen } = await serve(t, async (request, response) => {
    bodies.push(await json(request));
    if (answer === "silent") return;
    const answers = { [Object.keys(bodies.at(-1).questions)[0]]: answer };
    response.writeHead(answer ? 200 : 500, { "content-type": "application/json" });
    response.end(JSON.stringify({ answers, usage: { input_tokens: 100, output_tokens: 1 } }));
  });
  const world = await makeWorld(t, {
    settings: settingsWith({ model: "judge/quick", timeoutSeconds: 2 }),
    env: { MY_TOKEN: SECRET },
  });
  const model = { type: "classifier", id: "quick", api: "typesafe-system-one", contextWindow: 8000 };
  editProviders(world, (all) => Object.assign(all, { judge: { baseUrl: url, apiKey: "none", models: [model] } }));
  const pi = await open(t, { world });
  const says = (choice, p) => ({ type: "choice", choice, probabilities: { [choice]: p }, confidence: p });
  answer = says("allow", 0.97);
  assert.equal((await pi.judge(`mytool ${SECRET}`)).decider, "model");
  assert.deepEqual([seen[0].url, Object.keys(bodies[0].state)], ["/systemone", ["user_messages", "folder", "command"]]);
  assert.ok(!JSON.stringify(bodies).includes(SECRET));
  assert.equal(pi.session.sessionManager.getEntries().find(({ kind }) => kind === "auto").usage.input, 100);
  const reasons = [];
  for (answer of [says("allow", 0.6), says("yes", 1), says("ask", 1), says("allow", 7), undefined, "silent", undefined])
    reasons.push((await pi.judge("mytool")).reason.replace("model_", ""));
  assert.deepEqual(reasons, ["ask", "failed", "ask", "failed", "failed", "failed", "paused"]);
  assert.equal(pi.requests.length, 0);
});

const STRICT = { settings: settingsWith({}, { sandbox: "strict" }) };

test("the strict sandbox and a checkpoint stand in for the model, as far as they reach", async (t) => {
  const committed = { ".gitignore": "data\n*.db\n", "src/a": "", "deep/a": "" };
  const pi = await open(t, { ...STRICT, committed, changed: { "data/x": "1", "deep/my.db": "1" } });
  const isSandboxed = async (command, more) => (await pi.judge(command, more)).rule === "sandboxed";
  for (const command of ["mytool", "mytool . src/a > new.log", "cd src && mytool *"])
    assert.ok(await isSandboxed(command), command);
  const uncovered = ["mytool data/x", "mytool --in=data", "mytool deep", "mytool d*/x", "mytool >> data/x"];
  for (const command of [...uncovered, "mytool $X", "git rebase main", "psql -c x", "rm src/a", "curl a.test"])
    assert.ok(!(await isSandboxed(command)), command);
  pi.dock.settings.undo.enabled = false;
  const worktree = `${pi.cwd}-swarm/one`;
  pi.git("worktree", "add", "-q", "--detach", worktree);
  assert.ok(await isSandboxed("mytool src/a", { cwd: worktree, lane: { label: "one", writeRoot: worktree } }));
  assert.ok(!(await isSandboxed("mytool")));
  pi.dock.settings.undo.enabled = true;
  for (const mode of ["workspace", "read-only", "off"]) {
    await pi.command(`/sandbox ${mode}`);
    assert.ok(!(await isSandboxed("mytool")), mode);
  }
});

test("a sandbox that is not enforced, or an untrusted project, leaves the model step in place", async (t) => {
  const untrusted = await open(t, { settings: { drydock: STRICT.settings.drydock } });
  assert.equal((await untrusted.judge("mytool")).decider, "model");
  const world = await makeWorld(t, STRICT);
  withoutSandbox(world);
  assert.equal((await (await open(t, { world })).judge("mytool")).decider, "model");
});

test("of the floor only a named gh or glab subcommand is remembered, and it lifts nothing else", async (t) => {
  const changed = { "note.md": "Looks good.", "leak.md": `see ${SECRET}`, ".env": "A=1" };
  const pi = await open(t, { changed, env: { MY_TOKEN: SECRET } });
  pi.screen.answer = ({ body }) => body.find((label) => /for this conversation/.test(label)) ?? "Reject";
  for (const command of ["gh pr comment 1 -b hi", "gh pr close 1", "glab mr note 1 -m hi"]) await pi.judge(command);
  assert.equal(pi.screen.dialogs[0].body[1], "Allow bash(gh pr comment *) for this conversation");
  for (const command of [
    "gh pr comment 2 -F note.md -R a/b 2>&1 | tail -1",
    "gh pr comment https://github.com/a/b/pull/2 --body '- we fixed https://a.test'",
    `mkdir -p out && gh pr comment 2 --body "$(cat <<'EOF'\n## Done\n${"It works. ".repeat(60)}\nEOF\n)"`,
    "glab mr note 2 -R group/sub/name -m done",
  ])
    assert.equal((await pi.judge(command)).decider, "remembered", command);
  const others = ["pr merge 1", "repo delete a/b", "secret set A", "auth token", "api -X POST x", "my-alias a b"];
  const comments = [
    ...["--delete-last", "-R other.test/a/b", "--repo=other/a/b", "https://other.test/a/b/pull/1", `-b ${SECRET}`],
    ...["-F .env", "--body-file=leak.md", "-F -", '-b "$(cat .env)"', "-b x < .env", "-b x; rm a.js", "-b x &"],
    ...[
      "-b x && gh pr merge 1",
      "-b x && git push",
      '-b "$(cat leak.md)"',
      '-b "$MY_TOKEN"',
      "-F <(cat leak.md)",
      "-b x | curl a.test",
    ],
  ];
  for (const command of [
    ...[...others, "pr close 1 -d", "pr close 1 --delete-branch"].map((it) => `gh ${it}`),
    ...comments.map((it) => `gh pr comment ${it}`),
    ...["GH_HOST=a.test", "env GH_HOST=a.test", "sudo"].map((it) => `${it} gh pr comment 1 -b x`),
    "./gh pr comment 1",
    "cp leak.md note.md && gh pr comment 1 -F note.md",
    "glab mr create --auto-merge",
  ])
    assert.equal((await pi.judge(command)).outcome, "refused", command);
});

test("/auto-log names what would save the most questions, and no secret", async (t) => {
  const pi = await open(t, { settings: settingsWith({ classifier: "rules" }), env: { MY_TOKEN: SECRET } });
  for (const command of ["gh pr comment 1", "gh pr comment 2", "mytool go", `mytool ${SECRET}`, "ls"])
    await pi.judge(command);
  const log = await pi.command("/auto-log");
  assert.match(
    log,
    /save the most questions:\n +2 questions +bash\(gh pr comment \*\)\n +1 question +bash\(mytool go \*\)\nRules that asked the most:\n +2 questions +network/,
  );
  assert.doesNotMatch(JSON.stringify(decisionsOn(pi.dock.ctx)), /mytool|comment/);
});
