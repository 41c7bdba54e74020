import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { asData, codeSpan, compactNumber, duration, fenced, slugify, stripControls } from "./text.ts";

const nasty = fc.string({
  unit: fc.constantFrom("</x>", "</X >", "<", "/x>", "`", "```", "\x1b[2J", "\x1b", "\x9b", "\n", "é", "..", "a"),
});
const holds = (check) => fc.assert(fc.property(nasty, check), { seed: 3, numRuns: 300 });

test("outside text cannot close its tag or its fence", async () => {
  await holds((text) => asData("x", text).match(/<\/\s*x\s*>/gi).length === 1);
  await holds((text) => !text.includes(fenced(text).split("\n")[0]));
  assert.deepEqual([codeSpan("__a__.py"), codeSpan("a`b")], ["`__a__.py`", "``` a`b ```"]);
});

test("plain text holds no control character but newline and tab", async () => {
  await holds((text) => !/\p{Cc}/u.test(stripControls(text).replace(/[\n\t]/g, "")));
  assert.equal(stripControls("\x1b[31mré\td\x1b[0m\r\n"), "ré\td\n");
});

test("any title gives a safe slug", async () => {
  await holds((text) => /^[a-z0-9]+(-[a-z0-9]+)*$/.test(slugify(text)));
});

test("numbers and times are short", () => {
  assert.deepEqual([999, 1000, 12_345, 999_999, 1_234_567].map(compactNumber), ["999", "1k", "12.3k", "1M", "1.2M"]);
  assert.deepEqual([59_400, 59_600, 3_725_000].map(duration), ["59s", "1m 0s", "1h 2m"]);
});
