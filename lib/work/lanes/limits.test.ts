import assert from "node:assert/strict";
import { test } from "node:test";
import { openLanes, SUBMIT } from "../../../test/support/lanes.ts";
import { call } from "../../../test/support/world.ts";
import { LoopDetector } from "./loop-detector.ts";

const told = ({ last }) => last.startsWith("This task is being ended");
const costly = ({ turn }) => ({ ...call("ls", { limit: turn + 1 }), usage: { input: 4000, output: 0 } });

test("a lane past the budget is told to answer, and its answer is marked", async (t) => {
  const pi = await openLanes(t, { script: (request) => (told(request) ? SUBMIT : costly(request)) });
  const { status, cutShort } = await pi.start({ budget: 10_000 }).lane("go");
  assert.deepEqual([status, cutShort, pi.requests.length], ["done", "the token budget was spent", 4]);
  assert.match(pi.requests[3].last, /Call the submit tool now/);
});

test("one that goes on is stopped after that request", async (t) => {
  const pi = await openLanes(t, { script: costly });
  const { status, cause, unknownSpend } = await pi.start({ budget: 10_000 }).lane("go");
  assert.deepEqual([status, pi.requests.length, unknownSpend], ["failed", 4, undefined]);
  assert.match(cause, /the token budget was spent, and it did not answer when told to/);
});

test("a lane that was told may mend an invalid answer, or answer in text if it has no schema", async (t) => {
  const replies = [costly({ turn: 0 }), call("submit", {}), SUBMIT];
  const pi = await openLanes(t, { script: ({ turn }) => replies[turn] });
  assert.equal((await pi.start({ budget: 10 }).lane("go")).status, "done");
  pi.world.script = (request) => (told(request) ? "So far." : costly(request));
  const { value, cutShort } = await pi.start({ budget: 10 }).lane("go", { schema: undefined });
  assert.deepEqual([value, cutShort], ["So far.", "the token budget was spent"]);
});

test("an answer that itself passes the budget is not cut short", async (t) => {
  const pi = await openLanes(t, { script: () => SUBMIT });
  const { status, cutShort } = await pi.start({ budget: 1 }).lane("go");
  assert.deepEqual([status, cutShort], ["done", undefined]);
});

test("a lane that repeats one read is told to answer and then stopped, with no budget", async (t) => {
  const pi = await openLanes(t, { script: () => call("read", { path: "a.js" }) });
  const { status, cause } = await pi.start().lane("go");
  assert.deepEqual([status, pi.requests.map(told)], ["failed", [false, false, false, false, true]]);
  assert.match(cause, /repeated/);
});

test("cycles are repeats; checks after each edit, changing results and a second look are not", () => {
  const caughtAt = (turns) => {
    const repeats = new LoopDetector();
    return turns.split(" ").findIndex((turn) => repeats.add(turn.split("+")));
  };
  assert.equal(caughtAt("a b a b a b a b"), 6);
  assert.equal(caughtAt("a b c a b c a b c a b c"), 9);
  assert.equal(caughtAt("a+b b+a a+b a"), 3);
  assert.equal(caughtAt("do test undo test do test undo test do test"), 7);
  assert.equal(caughtAt("edit1 test lint edit2 test lint edit3 test lint edit4 test lint edit5 test lint"), -1);
  assert.equal(caughtAt("edit1+test edit2+test edit3+test edit4+test edit5+test"), -1);
  assert.equal(caughtAt("a b c d a b c d"), -1);
});
