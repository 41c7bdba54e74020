import assert from "node:assert/strict";
import { test } from "node:test";
import { pushToPull } from "../../../scripts/scripted/github-pull-refs.ts";
import { CHANGES, reviewedPull, sourceWith } from "../../../test/support/pull-review.ts";
import { finding } from "../../../test/support/swarm.ts";

const LIMIT = finding("The limit is too high");
const summary = ({ report: { findings, fixed, posting } }) => [
  findings.map(({ file, line }) => `${file}:${line}`).join(),
  fixed.length,
  posting.status,
];

for (const remembers of [false, true]) {
  const machine = remembers ? "one machine" : "new machines";

  test(`a fixed finding that a forced push brings back stands, and is posted once, on ${machine}`, async (t) => {
    const { world, state, pull, push, review } = await reviewedPull(t);
    const after = async (found) => summary(await review(found, { remembers }));
    await after([LIMIT]);
    push({ "src/a.js": sourceWith({ ...CHANGES, 2: "const v2 = 20;" }) });
    assert.deepEqual(await after([]), ["", 1, "posted"]);
    world.git("reset", "-q", "--hard", "HEAD~");
    pushToPull(world.cwd, pull);
    assert.deepEqual(await after([]), ["src/a.js:2", 0, "posted"]);
    assert.deepEqual(await after([LIMIT]), ["src/a.js:2", 0, "nothing-new"]);
    assert.equal(state.threads.length, 2);
  });

  test(`renaming a file that the change adds fixes nothing, on ${machine}`, async (t) => {
    const { world, push, review } = await reviewedPull(t, { files: { "src/new.js": "one();\nbug();\nthree();\n" } });
    await review([{ ...LIMIT, file: "src/new.js" }], { remembers });
    world.git("mv", "src/new.js", "src/né w.js");
    push({});
    assert.deepEqual(summary(await review([], { remembers })), ["src/né w.js:2", 0, "nothing-new"]);
    world.git("rm", "-q", "src/né w.js");
    push({});
    assert.deepEqual(summary(await review([], { remembers })), ["", 1, "posted"]);
  });
}
