import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSession } from "../../../../test/support/session.ts";
import { finding, finds, fixers, reviewers, write } from "../../../../test/support/swarm.ts";

const source = (edits = {}) => Array.from({ length: 60 }, (_, n) => `${edits[n + 1] ?? `a${n + 1}();`}\n`).join("");
const BUG = finding("overflow of totals", { line: 10, severity: "medium" });
const FAULTY = { "src/a.js": source({ 10: "bug();" }) };
const FIXES = {
  "on its line": ["src/a.js", source({ 10: "mended();" })],
  "further down": ["src/a.js", source({ 10: "bug();", 50: "guard();" })],
  "in a new file": ["src/guard.js", "guard();\n"],
};
const refutes = reviewers({}, { overflow: "REFUTED" });

async function reviewed(t, ...found) {
  const project = { committed: { "src/a.js": source() }, changed: FAULTY };
  const pi = await openSession(t, { ...project, features: ["swarm", "undo"], script: finds(BUG, ...found) });
  await pi.command("/swarm review");
  const run = (script, command) => {
    pi.world.script = script;
    return pi.command(command);
  };
  const offered = async () => {
    const rows = [];
    pi.screen.answer = ({ body }) => void rows.push(...body.filter((row) => /^\d/.test(row)));
    await pi.command("/swarm");
    return rows;
  };
  const merge = async (file, text, { title } = BUG, number = 1) => {
    await run(fixers({ [title]: [write(file, text)] }), `/swarm fix ${number}`);
    assert.match(await pi.command("/swarm merge"), /^Merged 1 of 1/);
  };
  const revert = () => {
    rmSync(join(pi.cwd, "src/guard.js"), { force: true });
    pi.write(FAULTY);
  };
  return Object.assign(pi, { run, offered, merge, revert });
}
const OPEN = ["1. [medium] overflow of totals"];
const STILL_OPEN = /^## Review: 1 confirmed\n.*overflow of totals.*a\.js:10` · confirmed · still open/s;

for (const [where, [file, text]] of Object.entries(FIXES)) {
  test(`a fix ${where} that a second review has seen follows /undo and /redo`, async (t) => {
    const pi = await reviewed(t);
    await pi.merge(file, text);
    assert.match(await pi.run(refutes, "/swarm review"), /no findings, 1 fixed/);
    await pi.command("/undo --yes");
    assert.deepEqual(await pi.offered(), OPEN);
    await pi.command("/redo --yes");
    assert.deepEqual(await pi.offered(), []);
    assert.match(await pi.command("/swarm review"), /no findings, 1 fixed/);
    await pi.command("/undo --yes");
    assert.match(await pi.run(finds(), "/swarm review"), STILL_OPEN);
  });

  test(`a merged fix ${where} that is reverted by hand can be made again`, async (t) => {
    const pi = await reviewed(t);
    await pi.merge(file, text);
    assert.deepEqual(await pi.offered(), ["1. [fix merged] overflow of totals"]);
    pi.revert();
    assert.deepEqual(await pi.offered(), OPEN);
    await pi.merge(file, text);
    assert.deepEqual(await pi.offered(), ["1. [fix merged] overflow of totals"]);
  });

  test(`the user's own fix ${where} is missed when it goes, also several reviews later`, async (t) => {
    const pi = await reviewed(t);
    pi.write({ [file]: text });
    assert.match(await pi.run(refutes, "/swarm review"), /no findings, 1 fixed/);
    pi.write({ "src/other.js": "other();\n" });
    assert.match(await pi.run(finds(), "/swarm review"), /^## Review: no findings\n/);
    pi.revert();
    assert.deepEqual(await pi.offered(), OPEN);
    assert.match(await pi.run(finds(BUG), "/swarm review"), STILL_OPEN);
  });
}

test("a faulty line that is typed back among other edits is open again", async (t) => {
  const pi = await reviewed(t);
  await pi.merge(...FIXES["on its line"]);
  await pi.run(finds(), "/swarm review");
  pi.write({ "src/a.js": source({ 9: "// as it was", 10: "bug();" }) });
  assert.match(await pi.run(finds(), "/swarm review"), STILL_OPEN);
});

test("undoing one of two merges in a file brings back only its finding", async (t) => {
  const race = finding("race between writers", { line: 25, severity: "low" });
  const pi = await reviewed(t, race);
  await pi.merge(...FIXES["further down"]);
  await pi.merge("src/a.js", source({ 10: "bug();", 50: "guard();", 40: "lock();" }), race, 2);
  assert.match(await pi.run(reviewers({}, { overflow: "REFUTED", race: "REFUTED" }), "/swarm review"), /2 fixed/);
  await pi.command("/undo --yes");
  assert.deepEqual(await pi.offered(), ["1. [low] race between writers"]);
});

for (const target of ["branch", "topic"]) {
  test(`git revert of a fix opens its finding in a review of ${target}`, async (t) => {
    const pi = await reviewed(t);
    pi.git("switch", "-qc", "topic");
    pi.git("commit", "-qam", "Fault");
    await pi.command(`/swarm review ${target}`);
    pi.write({ "src/a.js": FIXES["further down"][1] });
    pi.git("commit", "-qam", "Fix");
    assert.match(await pi.run(refutes, `/swarm review ${target}`), /no findings, 1 fixed/);
    pi.git("revert", "--no-edit", "HEAD");
    assert.deepEqual(await pi.offered(), target === "branch" ? OPEN : []);
    assert.match(await pi.run(finds(), `/swarm review ${target}`), /^## Review: 1 confirmed\b.* · still open/s);
  });
}
