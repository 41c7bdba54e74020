// What the author of a change can choose: where it forks, and what its files are called.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openPull } from "../../../../scripts/scripted/github-pull-refs.ts";
import { pullWorld } from "../../../../test/support/github.ts";
import { reviewedPull } from "../../../../test/support/pull-review.ts";
import { runProgram } from "../../../../test/support/review-program.ts";
import { openSession } from "../../../../test/support/session.ts";
import { asked, EDITED, finding, finds, SOURCE, savedReport } from "../../../../test/support/swarm.ts";
import { makeWorld, sampleGit, writeFiles } from "../../../../test/support/world.ts";

function commit(cwd, files) {
  writeFiles(cwd, files);
  sampleGit(cwd, "add", "--all");
  sampleGit(cwd, "commit", "-qm", "Work");
}

const lines = (word, length) => Array.from({ length }, (_, at) => `${word}(${at});\n`).join("");

test("rules, settings and attributes are those of the base branch's tip, however old the fork point", async (t) => {
  const rules = (age, drydock) => ({
    "REVIEW.md": `${age}-REVIEW`,
    "AGENTS.md": `${age}-AGENTS`,
    ".pi/settings.json": JSON.stringify({ drydock }),
  });
  const world = await pullWorld(t, {
    committed: { ...SOURCE, ...rules("OLD", {}), ".gitattributes": "src/* linguist-generated\n" },
    script: finds(),
  });
  const { cwd, git } = world;
  const fork = git("rev-parse", "HEAD");
  git("switch", "-qc", "theirs");
  commit(cwd, { ...EDITED, "kept/b.js": "deniedText\n" });
  openPull(cwd, world.github, { head: "eve:fix" });
  git("switch", "-q", "main");
  const now = { swarm: { effort: "quick" }, permissions: { deny: ["read(kept/**)"] } };
  commit(cwd, { ...rules("NEW", now), ".gitattributes": "" });
  git("push", "-q", "origin", "main");
  git("reset", "-q", "--hard", fork);
  mkdirSync(join(world.home, "o"));
  symlinkSync(world.origin, join(world.home, "o/r.git"));
  git("remote", "set-url", "origin", join(world.home, "o/r.git"));
  // GitHub names the commit at which the base stood when the pull request was last updated.
  const side = (ref, sha) => ({ ref, sha, repo: { full_name: "o/r" } });
  const stale = { ...world.github.pulls[0], base: side("main", fork), head: side("fix", git("rev-parse", "theirs")) };
  world.github.routes.unshift([/pulls\/1$/, () => ({ status: 200, body: stale })]);

  const pi = await openSession(t, { world, trusted: true });
  for (const target of ["#1", "theirs", "origin/main...theirs"]) {
    const { details } = await pi.tool("swarm", { action: "review", target, fresh: true });
    const { effort, target: reviewed } = savedReport(world, details.runId);
    assert.deepEqual([effort, reviewed.base], ["quick", fork], target);
    const { raw } = asked(world, "finder").at(-1);
    assert.deepEqual(raw.match(/(OLD|NEW)-[A-Z]+/g), ["NEW-AGENTS", "NEW-REVIEW"], target);
    assert.match(raw, /const b = 20/);
  }
  const { code, stdout } = await runProgram(world, ["#1", "--format", "json"]);
  assert.deepEqual([code, JSON.parse(stdout).omitted.map(({ path }) => path)], [0, ["kept/b.js"]]);
});

test("code is read whatever it is called, and code that cannot be read makes the review partial", async (t) => {
  const read = {
    "x.min.js": "first();\n",
    "node_modules/y/index.js": "second();\n",
    "testdata/z.go": lines("third", 500),
    ".github/workflows/ci-lock.yml": "run: fourth\n",
    "run.lock": "#!/bin/sh\nfifth\n",
  };
  const unread = { ".aws/x.js": "run();\n", "big.min.js": lines("big", 7000), "nul.js": `/*${"\0".repeat(99)}*/x()` };
  const passing = { "yarn.lock": "x\n", "a.png": Buffer.alloc(99), "rows.csv": lines("r", 900), ".env": "A=b\n" };
  const { world, state, review } = await reviewedPull(t, { files: { ...read, ...unread, ...passing } });
  const { report, text, details } = await review([finding("overflow")]);
  assert.deepEqual(report.parts.flatMap(({ files }) => files).sort(), [...Object.keys(read), "src/a.js"].sort());
  for (const word of ["first()", "second()", "third(499)", "fourth", "fifth"])
    assert.ok(asked(world, "finder")[0].first.includes(word), word);
  const flagged = report.omitted.flatMap(({ path, isUnreadCode }) => (isUnreadCode ? path : []));
  assert.deepEqual([flagged, details.complete], [Object.keys(unread), false]);
  assert.match(text, /^## Partial review.*Code that was not read: `\.aws\/x\.js` \(may hold secrets\)/s);
  assert.match(state.reviews[0].body, /^\*\*Partial review.*Code that was not read: `\.aws\/x\.js`/s);
});

test("the program gives 2 for unread code, also if that is all, and 0 once the base calls it generated", async (t) => {
  const world = await makeWorld(t, { committed: SOURCE, script: finds() });
  const run = async () => {
    const { code, stdout } = await runProgram(world, ["theirs", "--format", "json"]);
    const { omitted, error } = JSON.parse(stdout);
    return [code, omitted.length, /Code that was not read: `big\.min\.js`/.test(error)];
  };
  world.git("switch", "-qc", "theirs");
  commit(world.cwd, { "big.min.js": lines("big", 7000), "yarn.lock": "x\n" });
  assert.deepEqual(await run(), [2, 2, true]);
  commit(world.cwd, EDITED);
  assert.deepEqual(await run(), [2, 2, true]);
  world.git("switch", "-q", "main");
  commit(world.cwd, { ".gitattributes": "*.min.js linguist-generated\n" });
  assert.deepEqual(await run(), [0, 2, false]);
});
