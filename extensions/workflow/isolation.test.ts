import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { openRepo } from "../../lib/work/git/repo.ts";
import { addWorktree, startingPoint } from "../../lib/work/worktrees/create.ts";
import { withoutSandbox } from "../../test/support/sandbox.ts";
import { callFrom, openFlow } from "../../test/support/workflow.ts";

const open = (t) => openFlow(t, callFrom, { features: ["workflow", "swarm", "undo"] });
const isolated = (command) =>
  `return agent(${JSON.stringify(JSON.stringify(["bash", { command }]))}, { label: "work", isolation: "worktree" })`;

test("a lane that made only a repository keeps its worktree", async (t) => {
  const flow = await open(t);
  assert.match((await flow.run(isolated("git init -q app; echo x > app/x"))).text, /`app\/`/);
  assert.ok(existsSync(`${flow.cwd}-swarm/work/app/x`));
});

test("the result says so when isolated lanes had no sandbox", async (t) => {
  const flow = await open(t);
  withoutSandbox(flow);
  assert.match((await flow.run(isolated("true"))).text, /Isolated lanes ran without the sandbox/);
});

test("105 lanes with one label each get a worktree", async (t) => {
  const flow = await open(t);
  const start = await startingPoint(await openRepo(flow.cwd));
  for (let n = 0; n < 105; n++) await addWorktree(start, "work");
  assert.equal(readdirSync(`${flow.cwd}-swarm`).length, 105);
});

test("a resumed run repeats a lane only if its work was discarded, even if another has its name now", async (t) => {
  const flow = await open(t);
  const script = isolated("echo x >> made");
  let { details } = await flow.run(script);
  const runsAgain = async () => {
    const before = flow.lanes().length;
    ({ details } = await flow.run(script, { resume_from_run_id: details.runId }));
    return flow.lanes().length > before;
  };
  assert.equal(await runsAgain(), false);

  flow.screen.answer = ({ body }) => body.at(-1);
  await flow.command("/swarm clean force");
  await flow.run(isolated("echo y > other"));
  assert.equal(await runsAgain(), true);

  await flow.command("/swarm merge");
  await flow.command("/swarm clean");
  assert.deepEqual([await runsAgain(), flow.read("made")], [false, "x\n"]);

  await flow.command("/undo --yes");
  assert.equal(await runsAgain(), true);
});
