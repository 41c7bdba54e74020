import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { makeRepo } from "../../../scripts/scripted/home.ts";
import { updateBlocks, withoutMarkers } from "./blocks.ts";
import { describeCommits, whereToLook } from "./changes.ts";
import { fillTemplate, readTemplate } from "./template.ts";
import { withBlocks } from "./unmarked.ts";

const parts = (word, more = {}) =>
  [
    { name: "ticket", accumulates: true },
    { name: "task", accumulates: true },
    { name: "changes", heading: "What changed" },
    { name: "where", heading: "Where to look first" },
    { name: "criteria", heading: "Acceptance criteria" },
    { name: "checks", heading: "Checks" },
    { name: "open", heading: "Left open" },
  ].map((part) => ({ ...part, paragraphs: [`${part.name} ${word} $&`], ...more[part.name] }));
const linesOf = (body) => withoutMarkers(body).replaceAll(" $&", "").split(/\r?\n/).filter(Boolean);

test("a template gets each part under the heading that asks for it, with no tick and no live example", () => {
  const template = `## Type of change\r\n- [x] Fix\n## Description\n<!--\n## Tests\n-->\nFixes #1, cc @ada\n**How was it tested?**\nWhy\n---\n<!-- open`;
  const body = fillTemplate(template, parts("a"));
  assert.deepEqual(linesOf(body), [
    ...["## Type of change", "- [ ] Fix", "## Description", "<!--", "## Tests", "-->", "Fixes `#1`, cc `@ada`"],
    ...["changes a", "**How was it tested?**", "checks a", "Why", "---", "<!-- open", "-->", "ticket a", "task a"],
    ...["## Where to look first", "where a", "## Acceptance criteria", "criteria a", "## Left open", "open a"],
  ]);
  assert.deepEqual(updateBlocks(body, parts("a")), { body, edited: [] });
});

test("the template is found as GitHub finds it", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "drydock-template-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const cases = [
    [{ ".github/PULL_REQUEST_TEMPLATE.md": "a", "pull_request_template.md": "b" }, "a"],
    [{ "docs/Pull_Request_Template.md": "a", "pull_request_template.md": "b", ".github/x": "" }, "b"],
    [{ "docs/PULL_REQUEST_TEMPLATE/only.md": "a" }, "a"],
    [{ "PULL_REQUEST_TEMPLATE/bug.md": "a", "PULL_REQUEST_TEMPLATE/feature.md": "b" }, undefined],
    [{ "src/pull_request_template.md": "a" }, undefined],
  ];
  for (const [at, [files, found]] of cases.entries())
    assert.equal(await readTemplate(makeRepo(join(folder, `${at}`), files), "main"), found);
});

test("an update keeps what a person added, edited or deleted, and what only an earlier journey knew", () => {
  const theirs = `Mine.\n${fillTemplate("", parts("a"))}`
    .replace("where a", "where I say")
    .replace(/<!-- ship:open.*/s, "")
    .replaceAll("\n", "\r\n");
  const next = parts("b", { ticket: { paragraphs: [] }, criteria: { absent: true } });
  const { body, edited } = updateBlocks(theirs, next);
  assert.deepEqual(linesOf(body), [
    ...[
      "Mine.",
      "ticket a",
      "task a",
      "task b",
      "## What changed",
      "changes b",
      "## Where to look first",
      "where I say",
    ],
    ...["## Acceptance criteria", "criteria a", "This is about an earlier commit, and was not repeated."],
    ...["## Checks", "checks b"],
  ]);
  assert.deepEqual([edited, updateBlocks(body, next).body], [["Where to look first"], body]);
});

test("a text of the released version is brought up to date around a person's lines", () => {
  const old = `APP-7: Codes\nhttp://j/APP-7\n\n## Commits\n\n- Add codes\n- Mine\n\n## Acceptance criteria\n\n1 covered, 0 partial, 0 missing\n\n1. **covered**: Works\n\n## Checks\n\n- test: \`npm test\` passed\n\nTried on a phone.\n\n## Left open\n\nNothing.\n\n## Photos\n\nNothing.\n\nOpened by /ship. The ratings and the review are a model's.\n<!-- pi-drydock ship 1 -->`;
  const next = parts("b", { ticket: { paragraphs: ["APP-7: Renamed\nhttp://j/APP-7"] } });
  const { body } = updateBlocks(withBlocks(old, next, ["Add codes"], false), next);
  assert.deepEqual(linesOf(body), [
    ...["APP-7: Codes", "http://j/APP-7", "task b", "## What changed", "changes b", "- Mine"],
    ...["## Where to look first", "where b", "## Acceptance criteria", "criteria b"],
    ...["<details><summary>As it stood before</summary>", "1 covered, 0 partial, 0 missing", "1. **covered**: Works"],
    ...["</details>", "## Checks", "checks b", "Tried on a phone.", "## Left open", "open b", "## Photos", "Nothing."],
    "Opened by /ship. The ratings and the review are a model's.",
  ]);
});

test("commits are told with their reasons, and code with findings comes before tests and lock files", () => {
  const message = "Add codes\n\nShoppers asked,\nsee #3.\n\nSigned-off-by: A <a@example.com>\n";
  assert.equal(describeCommits([message]), "- Add codes\n\n  Shoppers asked, see `#3`.");
  const sizes = { "yarn.lock": 900, "a.test.js": 90, "small.js": 2, "big.js": 50, "fixed.js": 1 };
  const files = Object.entries(sizes).map(([path, added]) => ({ path, added, removed: 0 }));
  const order = whereToLook({ review: { open: [], fixed: [{ file: "fixed.js" }] } }, files).match(/(?<=\d\. `)[^`]+/g);
  assert.deepEqual(order, ["fixed.js", "big.js", "small.js", "a.test.js", "yarn.lock"]);
});
