import assert from "node:assert/strict";
import { test } from "node:test";
import { newRunId } from "../../lib/work/lanes/records.ts";
import { isRepeating } from "./no-progress.ts";

/** The turn at which the loop is found, or 0 if it is not in 30. `turnAt` gives a call's arguments and its result. */
function foundAt(turnAt) {
  const branch = [];
  for (let at = 1; at <= 30; at++) {
    const [args, result, isError = false] = turnAt(at);
    const content = typeof result === "string" ? [{ type: "text", text: result }] : result;
    branch.push(
      { type: "message", message: { role: "assistant", content: [{ type: "toolCall", name: "a", arguments: args }] } },
      { type: "message", message: { role: "toolResult", toolName: "a", content, isError } },
    );
    if (isRepeating(branch)) return at;
  }
  return 0;
}

test("a loop is found although its reason, its wait or its run's name changes", () => {
  assert.equal(
    foundAt((at) => [{ status: "complete", reason: `take ${at}` }, "the check failed", true]),
    3,
  );
  assert.equal(
    foundAt((at) => [{ command: "make", timeout: at, yield_time_ms: at }, "no", true]),
    3,
  );
  assert.equal(
    foundAt((at) => [{}, `done\nRun ${newRunId("a")} · 2,00${at} tokens · $0.006 · ${at}s · model`]),
    3,
  );
});

test("turns that bring nothing new are a loop, also in no fixed order", () => {
  assert.equal(
    foundAt((at) => [{ command: "make" }, `3 passed in 0.${at}s`]),
    13,
  );
  // This sequence never has one stretch three times in a row.
  const side = (at) => at.toString(2).replaceAll("0", "").length % 2;
  assert.equal(
    foundAt((at) => [{ command: `make ${side(at)}` }, "no", true]),
    15,
  );
});

test("a longer wait after a time-out, a falling count and a new picture are progress", () => {
  assert.equal(
    foundAt((at) => [{ command: "make", timeout: at }, `Command timed out after ${at} seconds`, true]),
    0,
  );
  assert.equal(
    foundAt((at) => [{ command: "make" }, `${99 - at} failed`, true]),
    0,
  );
  assert.equal(
    foundAt((at) => [{}, [{ type: "image", data: `a1b2c3${at}` }], true]),
    0,
  );
});
