import assert from "node:assert/strict";
import { test } from "node:test";
import { openLanes, SUBMIT } from "../../../test/support/lanes.ts";
import { until } from "../../../test/support/world.ts";
import { activityOf } from "../activity/activity.ts";
import { waitAskedBy } from "./rate-limit.ts";

const refusal = (headers, status = 429, text = "Too many requests") => ({ status, headers, text });
const statuses = async (lanes) => (await Promise.all(lanes)).map(({ status }) => status);

test("a wait is read from seconds, milliseconds or a date", () => {
  const date = "Tue, 01 Jan 2030 00:00:00 GMT";
  const cases = [
    [429, { "retry-after": "20" }, 20_000],
    [503, { "retry-after": "1.5" }, 1500],
    [529, { "retry-after": "1", "retry-after-ms": "250" }, 250],
    [429, { date, "retry-after": "Tue, 01 Jan 2030 00:00:30 GMT" }, 30_000],
    [429, { "retry-after": "Sat, 01 Jan 2000 00:00:00 GMT" }, 100],
    [429, { "retry-after": "0" }, 100],
    [429, { "retry-after": "soon" }, undefined],
    [429, { "retry-after": "-5" }, undefined],
    [429, {}, undefined],
    [401, { "retry-after": "20" }, undefined],
  ];
  for (const [status, headers, ms] of cases)
    assert.equal(waitAskedBy({ status, headers }), ms, JSON.stringify(headers));
});

test("lanes of every run wait visibly and send nothing, and Esc ends the wait", async (t) => {
  const pi = await openLanes(t, { script: () => refusal({ "retry-after": "300" }) });
  const lanes = [pi.start().lane("one")];
  await until(() => pi.widget().includes("rate limited"));
  const { lane } = pi.start();
  lanes.push(lane("two"), lane("three"));
  await until(() => pi.widget().match(/rate limited by scripted, waiting \dm/g).length === 3);
  assert.match(pi.widget(), /tokens · waiting out a rate limit/);
  activityOf(pi.dock).interrupt();
  assert.deepEqual(await statuses(lanes), ["stopped", "stopped", "stopped"]);
  assert.equal(pi.requests.length, 1);
});

test("a wait is no stall, and takes nothing from the deadline", async (t) => {
  const pi = await openLanes(t, { script: () => refusal({ "retry-after": "300" }) });
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { run, lane } = pi.start();
  const result = lane("one");
  while (!pi.widget().includes("rate limited")) await new Promise(setImmediate);
  t.mock.timers.tick(31 * 60_000);
  t.mock.timers.reset();
  assert.doesNotMatch(pi.widget(), /stalled/);
  run.stop();
  assert.equal((await result).status, "stopped");
});

test("after their waits all lanes finish, with retries switched off", async (t) => {
  const refusals = [429, 503, 529, 429, 429, 429].map((status) => refusal({ "retry-after-ms": "100" }, status));
  const pi = await openLanes(t, { script: () => refusals.pop() ?? SUBMIT, settings: { retry: { enabled: false } } });
  const { lane, run } = pi.start({ width: 2 });
  assert.deepEqual(await statuses(["a", "b", "c"].map((prompt) => lane(prompt))), ["done", "done", "done"]);
  assert.deepEqual([pi.requests.length, run.unmetered], [9, 0]);
});

test("too long a wait fails the run's lanes with no further request, and a later run asks again", async (t) => {
  const pi = await openLanes(t, { script: () => refusal({ "retry-after": "7200" }) });
  const { lane } = pi.start({ width: 1 });
  for (const { status, cause } of await Promise.all([lane("one"), lane("two")])) {
    assert.equal(status, "failed");
    assert.match(cause, /scripted asked for a wait of 2h 0m, and lanes wait at most 10m.*Too many requests/);
  }
  assert.equal(pi.requests.length, 1);
  pi.world.script = () => SUBMIT;
  assert.equal((await pi.start().lane("later")).status, "done");
});

test("a provider that never ceases to refuse is given up on", async (t) => {
  const pi = await openLanes(t, { script: () => refusal({ "retry-after": "0" }) });
  assert.match((await pi.start().lane("one")).cause, /still refused after 10 waits/);
  assert.equal(pi.requests.length, 11);
});

test("a spent quota is not waited for", async (t) => {
  const pi = await openLanes(t, { script: () => refusal({ "retry-after": "20" }, 429, "insufficient_quota") });
  assert.match((await pi.start().lane("one")).cause, /the provider failed: .*insufficient_quota/);
  assert.equal(pi.requests.length, 1);
});
