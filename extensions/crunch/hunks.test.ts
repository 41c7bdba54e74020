import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { hunksOf, withHunks } from "./hunks.ts";
import { restoreWhitespace } from "./revise.ts";

const text = fc
  .array(fc.constantFrom("a", "b", "\n", "\n", "\r\n", "\t", "    "), { maxLength: 30 })
  .map((it) => it.join(""));
const seeded = { seed: 4, numRuns: 500 };
const TERMINAL = { terminal: true, tabs: true };

test("all hunks give the new text, and none the old", async () => {
  const holds = (before, after) => {
    assert.equal(withHunks(before, hunksOf(before, after)), after);
    assert.equal(withHunks(before, []), before);
  };
  await fc.assert(fc.property(text, text, holds), seeded);
});

test("text that comes back from an editor untouched is unchanged", async () => {
  const holds = (old) => {
    const given = old.replaceAll("\r", "").replace(/\n$/, "");
    assert.equal(restoreWhitespace(old, given.replaceAll("\t", "    ").trim(), TERMINAL), old);
    assert.equal(restoreWhitespace(old, given, { terminal: false, tabs: false }), old);
  };
  await fc.assert(fc.property(text, holds), seeded);
});

test("amended lines get the text's tabs and line endings", () => {
  const old = "\ufeff\tone\r\n\ta\tb\r\n";
  assert.equal(
    restoreWhitespace(old, "uno\n        new\n    a    b", TERMINAL),
    "\ufeff\tuno\r\n\t\tnew\r\n\ta\tb\r\n",
  );
});
