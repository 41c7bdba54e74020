import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { GOAL_ENTRY, goalOn } from "../../lib/domain/goal.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { modelCallsOf } from "../../lib/work/models/calls.ts";
import { leakedIn, stripeKey } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { call, until } from "../../test/support/world.ts";

const DONE = call("update_goal", { status: "complete" });
const inTurn =
  (...replies) =>
  () => {
    const reply = replies.shift() ?? "ok";
    return typeof reply === "function" ? reply() : reply;
  };
const job = (command) => call("bash", { command, yield_time_ms: 250 });
const textOf = (request) => request.messages.map(({ text }) => text).join("\n");
/** Longer than the goal's and the inbox's timers. */
const rest = () => sleep(400);

async function open(t, options) {
  const s = await openSession(t, { features: ["goal", "bash"], ...options });
  const activity = activityOf(s.dock);
  const branch = () => s.session.sessionManager.getBranch();
  const goal = () => goalOn(branch());
  const ends = (status) => until(() => goal()?.status === status && s.session.isIdle, status, 10_000);
  const run = (text, status) => s.command(text).then(() => ends(status));
  const add = (kind = "job", stop = () => {}) => activity.add({ kind, source: "test", title: kind, detail: "", stop });
  const finish = (item) => activity.finish(item, { type: "test", text: "it ended" });
  const kept = () => branch().filter(({ content }) => content === "it ended").length;
  return Object.assign(s, { activity, branch, goal, ends, run, add, finish, kept });
}

test("however a goal has stopped, its work wakes nobody and the result is kept; the user's later work does wake", async (t) => {
  const ways = [
    ["paused", ["waiting"], (s) => s.command("/goal pause")],
    ["paused", ["waiting"], (s) => s.activity.interrupt()],
    ["paused", [{ silent: true }], (s) => s.session.abort()],
    [undefined, ["waiting"], (s) => s.command("/goal clear")],
    ["blocked", [call("update_goal", { status: "blocked" }), "help"]],
    ["complete", [DONE, "done"]],
  ];
  for (const [status, replies, stop] of ways) {
    const s = await open(t, { script: inTurn(...replies) });
    const items = ["job", "wait", "run", "server"].map((kind) => s.add(kind));
    await s.command("/goal paint");
    await until(() => s.requests.length === replies.length && (replies[0].silent || s.session.isIdle));
    await stop?.(s);
    await s.ends(status);
    for (const item of items.slice(1)) s.finish(item);
    assert.deepEqual([s.session.isIdle, s.kept()], [true, 3]);
    await s.session.prompt("a question");
    s.finish(items[0]);
    assert.deepEqual([s.session.isIdle, s.kept(), s.goal()?.status], [true, 4, status]);
    s.finish(s.add());
    await until(() => s.requests.length === replies.length + 2);
  }
});

test("a job that begins after a pause, in the same run, is the goal's too, and a resume reads its result", async (t) => {
  const s = await open(t);
  s.world.script = inTurn(
    () => s.command("/goal pause").then(() => job("sleep 0.6; echo built-$((1+1))")),
    "waiting",
    DONE,
  );
  await s.run("/goal build", "paused");
  await until(() => !s.activity.pending);
  await rest();
  assert.equal(s.requests.length, 2);
  await s.run("/goal resume", "complete");
  assert.equal(textOf(s.requests[2]).match(/built-2/g).length, 1);
});

test("at the budget there is the wrap-up and no more, with a result during it and one after it", async (t) => {
  for (const ui of [true, false]) {
    const s = await open(t, { ui });
    const [during, after] = [s.add(), s.add()];
    const usage = { input: 100, output: 20 };
    s.world.script = ({ turn }) => {
      if (turn === 1) s.finish(during);
      return { text: "hm", usage };
    };
    await s.run("/goal --budget 100 spend", "budgetLimited");
    s.finish(after);
    await rest();
    assert.deepEqual([s.requests.length, s.goal().tokens, s.kept()], [2, 240, 2]);
    await s.close();
    process.exitCode = 0;
  }
});

test("money counts lanes and nested calls, stops the lanes, and can be raised", async (t) => {
  const s = await open(t, { script: () => ({ text: "hm", usage: { input: 1000, output: 0 } }) });
  const lanes = s.add("run", () => s.finish(lanes));
  await s.run("/goal --budget $0.50 spend", "active");
  const usage = { input: 1, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 1, cost: { total: 0.5 } };
  modelCallsOf(s.dock).bill("swarm", { provider: "p", model: "m", usage });
  await s.ends("budgetLimited");
  assert.deepEqual([s.requests.length, s.kept(), s.goal().cost.toFixed(3)], [2, 1, "0.506"]);
  assert.match(s.requests[1].last, /Wrap up/);
  assert.match(await s.command("/goal budget 9m"), /budget of \$0.50 is spent/);
  assert.match(await s.command("/goal budget 5$"), /Budget: 9M \(9,000,000\) · \$5.00\. .*Cost: \$0.51.*resume/s);
  await s.session.setModel({ ...s.session.model, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } });
  for (const typed of ["resume", "budget $9", "--budget $1 other"])
    assert.match(await s.command(`/goal ${typed}`), /has no price/);
  assert.deepEqual([s.goal().status, s.goal().costBudget, s.requests.length], ["paused", 5, 2]);
});

test("a time limit ends a wait, with or without a UI", async (t) => {
  for (const ui of [true, false]) {
    const s = await open(t, { ui });
    s.add("wait");
    await s.run("/goal --time 1s wait", "budgetLimited");
    assert.equal(s.requests.length, 2);
    assert.match(s.requests[1].last, /Wrap up/);
    assert.ok(s.goal().activeMs >= 1000);
    await s.close();
    process.exitCode = 0;
  }
});

test("/goal budget changes each limit of a goal that was stored with none, and paused time is not used", async (t) => {
  const s = await open(t);
  const value = { id: "a", objective: "old", status: "paused", steps: [], tokens: 5, activeMs: 900 };
  s.dock.pi.appendEntry(GOAL_ENTRY, { version: 1, value });
  for (const [typed, ...limits] of [
    ["budget 90s", undefined, undefined, 90_000],
    ["budget 30m", undefined, undefined, 1_800_000],
    ["budget 2M $3 --time 1h30m", 2e6, 3, 5_400_000],
    ["budget 30m", 2e6, 3, 5_400_000],
    ["time 5m", 2e6, 3, 300_000],
    ["budget none", undefined, undefined, undefined],
    ["budget 30m", 30e6, undefined, undefined],
  ]) {
    await s.command(`/goal ${typed}`);
    const { tokenBudget, costBudget, timeLimitMs, activeMs } = s.goal();
    assert.deepEqual([tokenBudget, costBudget, timeLimitMs, activeMs], [...limits, 900], typed);
  }
});

test("the same failing job is blocked at its third result, and one whose error changes is not", async (t) => {
  for (const [ui, error, status, requests] of [
    [true, "$(date -u +%FT%T.%NZ) pid $$ $(mktemp -u)", "blocked", 6],
    [false, "$(date +%s%N)", "blocked", 6],
    [true, "$(echo >> n; wc -l < n) left", "complete", 8],
  ]) {
    const round = [job(`echo ${error}; sleep 0.5; false`), "waiting"];
    const s = await open(t, { ui, script: inTurn(...round, ...round, ...round, DONE) });
    await s.run("/goal fix", status);
    assert.equal(s.requests.length, requests);
    await s.close();
    process.exitCode = 0;
  }
});

test("polling a job, or starting and stopping it over and over, is a repeat although its age differs", async (t) => {
  const later = (ms, action) => () => sleep(ms).then(() => call("job", { action }));
  const start = job("sleep 60");
  for (const replies of [
    [start, later(0, "output"), later(1000, "output"), later(0, "output")],
    [start, later(0, "stop"), start, later(1300, "stop"), start, later(0, "stop")],
    [1, 2, 3].flatMap(() => [start, later(0, "stop"), later(0, "list")]),
  ]) {
    const s = await open(t, { script: inTurn(...replies, DONE) });
    await s.run("/goal fix", "blocked");
    assert.equal(s.requests.length, replies.length);
  }
});

test("a quiet job wakes the model once with its tail, masked; one that prints does not", async (t) => {
  const settings = { drydock: { goal: { quietSeconds: 0.5 } } };
  for (const ui of [true, false]) {
    const command = `for i in $(seq 12); do echo tick $i; sleep 0.1; done; echo $KEY passed; sleep 60`;
    const s = await open(t, { ui, settings, script: inTurn(job(command.replace("$KEY", stripeKey(1))), "waiting") });
    const ended = s.command("/goal test");
    await until(() => s.requests.length === 3);
    assert.match(s.requests[2].last, /job-\w+ has printed nothing for .*tick 12\n.* passed\n/s);
    assert.deepEqual(leakedIn(s.requests[2].last, [stripeKey(1)]), []);
    await sleep(1000);
    assert.equal(s.requests.length, 3);
    s.world.script = inTurn(DONE);
    s.activity.list()[0].stop();
    await Promise.all([ended, s.ends("complete")]);
  }
});

test("a goal that waits for the user or for a job says so", async (t) => {
  const s = await open(t, { script: inTurn(job("sleep 60"), "waiting") });
  await s.command("/goal paint");
  await until(() => s.requests.length === 2 && s.session.isIdle);
  await s.command("/goal pause");
  assert.match(await s.command("/goal resume"), /waits for the work in \/ps/);
  await s.close();
  const again = await open(t, { world: s.world, sessionManager: s.session.sessionManager });
  const widget = () => again.screen.widgets.findLast((rows) => rows?.[0].startsWith("Goal"));
  assert.match((await until(widget)).join(), /your next message/);
  await again.session.prompt("go on");
  assert.deepEqual(widget(), ["Goal: paint"]);
});

test("a flow check that could never pass is refused, and one that is not saved yet is named", async (t) => {
  const without = await open(t);
  assert.match(await without.command("/goal --check flow:add Do it"), /probe is off/);
  const s = await open(t, { features: ["goal", "probe"], committed: { ".probe/add.json": "{}" } });
  assert.match(await s.command("/goal --check flow:../add Do it"), /no name for a flow/);
  assert.deepEqual([without.goal(), s.goal()], [undefined, undefined]);
  assert.match(await s.command("/goal --check flow:ad Do it"), /no flow ad yet.*saved flows are add\./);
  await s.ends("blocked");
  assert.doesNotMatch(await s.command("/goal check flow:add"), /yet/);
});

test("a job that stays quiet long after the model was told blocks the goal", async (t) => {
  const settings = { drydock: { goal: { quietSeconds: 0.02 } } };
  const s = await open(t, { settings, script: inTurn(job("sleep 60"), "waiting") });
  await s.run("/goal test", "blocked");
  assert.match(s.goal().reason, /printed nothing/);
  assert.equal(s.requests.length, 3);
});
