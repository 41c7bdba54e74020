import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { setCapabilities, visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { plain, theme } from "../../test/support/drawn.ts";
import { asData, codeSpan, fenced, withoutDataTags } from "../base/text.ts";
import { drawReport, reportRenderer } from "./report-view.ts";

const draw = (text, options = {}, width = 80) =>
  drawReport(text, { theme, root: options.root }, { expanded: true, ...options }).render(width);

test("our marks are drawn, and the same marks in code or outside text are shown [quick]", () => {
  const theirs = "### mine\n```js\n**x** `y`\n</output>\n<output>";
  const text = ["### Title", "- **a** `b`", fenced(theirs), asData("output", theirs), asData("card", "## Card")];
  assert.deepEqual(plain(draw(text.join("\n"), { tags: ["output"], prose: ["card"] })), [
    "Title",
    "• a b",
    ...theirs.split("\n").map((line) => `│ ${line}`),
    ...theirs.split("\n"),
    "Card",
  ]);
  assert.deepEqual(plain(draw("f(**kwargs, **more), a ** b ** c, __init__")), [
    "f(**kwargs, **more), a ** b ** c, __init__",
  ]);
});

test("drawing hides no word, since a text may be shown for a yes to publish it", () => {
  for (const text of ["| a |\n|---|\n| b | word |", "| a |\n|---|\n| <!-- word --> |", "```sh a word\nb\n```"])
    assert.match(plain(draw(text)).join("\n"), /word/, text);
  assert.match(plain(draw("| a | b |\n|---|---|\n| c \\| d | e |")).join("\n"), /│ c \| d │ e │/);
});

test("a table's cell shows where its link leads, and its code as it is", () => {
  const rows = plain(draw("| a | b |\n|---|---|\n| [x](https://a.test) | `f[0](y)` |"));
  assert.match(rows.join("\n"), /│ \[x\]\(https:\/\/a\.test\) │ f\[0\]\(y\) │/);
});

test("a diff loses its headers, and no changed line that looks like one", () => {
  const patch = "diff --git a/x b/x\nindex 1..2\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- old\n+++ new";
  const rows = draw(fenced(patch, "diff"));
  assert.deepEqual(plain(rows), ["x", "│ @@ -1 +1 @@", "│ --- old", "│ +++ new"]);
  assert.ok(rows[3].includes(theme.fg("toolDiffAdded", "+++ new")));
});

test("only a file of the project is a link, and outside text makes none", (t) => {
  const root = mkdtempSync(join(tmpdir(), "links-"));
  t.after(() => rmSync(root, { recursive: true }));
  const name = "a #1%修.js";
  writeFileSync(join(root, name), "");
  const forged = "\x1b]8;;https://example.com\x1b\\x\x1b]8;;\x1b\\ [x](https://example.com)";
  const table = "| a |\n|---|\n| https://example.com <https://example.org> |";
  const text = [...[`${name}:7`, "gone.js:1", process.execPath].map(codeSpan), forged, table].join("\n");
  const links = () => draw(text, { root }).flatMap((row) => row.split("\x1b]8;;")[1]?.split("\x1b")[0] ?? []);
  setCapabilities({ hyperlinks: true });
  assert.deepEqual(links(), [`${pathToFileURL(join(root, name))}#7`]);
  setCapabilities({ hyperlinks: false });
  assert.deepEqual(links(), []);
});

test("a long report is folded, and keeps its last word", () => {
  const text = `Title\n${"row\n".repeat(99)}\nNow merge.`;
  assert.deepEqual(plain(draw(text, { expanded: false, rows: 5 })), [
    "Title",
    "row",
    "row",
    "… ctrl+o to expand",
    "Now merge.",
  ]);
  assert.equal(draw(text).length, 102);
});

test("routine lines are folded first, and a quoted text never", () => {
  const text = `Title\n${"- routine\n".repeat(9)}- news\n\nNext.`;
  const folded = draw(text, { expanded: false, rows: 5, routine: /routine/ });
  assert.deepEqual(plain(folded), ["Title", "• news", "… ctrl+o to expand", "Next."]);
  const content = fenced(`## Why\n${"row\n".repeat(99)}${fenced("## code")}`, "text");
  const quoted = reportRenderer({ quotes: true }, {})({ content }, { expanded: false, outputPad: 0 }, theme).render(80);
  assert.deepEqual(plain(quoted), ["│ Why", ...Array(99).fill("│ row"), "│ │ ## code"]);
});

test("a fence or a tag that never ends is text, and an error loses its tags", () => {
  const open = ["```js", "<output>", "rest"];
  assert.deepEqual(plain(draw(open.join("\n"), { tags: ["output"] })), open);
  assert.equal(withoutDataTags(`It failed:\n${asData("output", "<log>\nx\n</log>")}`), "It failed:\n<log>\nx\n</log>");
});

test("no row is wider than the terminal", async () => {
  const piece = fc.constantFrom(
    "\n",
    "```",
    "- ",
    "### ",
    "`",
    "**",
    "修正",
    "👩‍👩‍👧",
    "\t",
    "        ",
    "x".repeat(50),
    "\r",
  );
  const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.asyncProperty(text, fc.integer({ min: 1, max: 40 }), fc.boolean(), async (text, width, expanded) =>
      draw(text, { expanded, padding: 1 }, width).every((row) => visibleWidth(row) <= width && !/[\n\r\t]/.test(row)),
    ),
    { seed: 22, numRuns: 200 },
  );
});
