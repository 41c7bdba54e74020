import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv-draft-04";
import * as fc from "fast-check";
import { keysIn, keysInBranch, parseKey } from "../../lib/domain/card.ts";
import { criteriaOf } from "../../lib/domain/criteria/find.ts";
import { adf } from "../../scripts/scripted/jira.ts";
import { PACKAGE } from "../../test/support/world.ts";
import { adfToMarkdown } from "./adf-read.ts";
import { markdownToAdf } from "./adf-write.ts";
import { gatewayOf } from "./client.ts";
import { parseSite } from "./login.ts";
import { textOf } from "./values.ts";
import { adfToWiki, wikiToMarkdown } from "./wiki.ts";

const schemaOf = (name) =>
  JSON.parse(readFileSync(join(PACKAGE, "node_modules/@atlaskit/adf-schema/json-schema/v1", name), "utf8"));
const valid = new Ajv({ strict: false }).compile(schemaOf("full.json"));
const read = (...blocks) => adfToMarkdown(adf(...blocks), (id) => `[media ${id}]`);
const text = (value, ...marks) => ({ type: "text", text: value, marks });
const node = (type, attrs, ...content) => ({ type, attrs, content });
const p = (value) => node("paragraph", {}, text(value));

// Each § becomes a word of its own, which must come through.
const LEADS = [
  "",
  "",
  "# ",
  "> ",
  "> > ",
  "- ",
  "  - ",
  "1. ",
  "- [ ] ",
  "  - [x] ",
  "    ",
  "  ",
  "| ",
  "- > ",
  "> - ",
];
const PIECES =
  `§ § **§** *§* ~~§~~ ~§~ \`§\` **\`§\`** Map<§> <§> </§> <!--§--> <§:§> [§](https://a.example/§) [§](§) [§]:§
  ![§](https://a.example/§) [](https://a.example/§) [![§](https://§)](https://§) https://a.example/§ | || \\| \`\`\` \`\`\`§ --- === ** _ [ ] &§; \\`
    .split(/\s+/)
    .concat('[§](https://a.example "§")', "\n| § | § |\n|---|---|\n", "\n\n", "\r\n", "\t");
const line = fc.tuple(fc.constantFrom(...LEADS), fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }));
const markdowns = fc.array(line, { maxLength: 10 }).map((lines) => {
  let words = 0;
  const source = lines.map(([lead, pieces]) => lead + pieces.join(" ")).join("\n");
  return source.replaceAll("§", () => `w${words++}w`);
});
const RUNS = { seed: 7, includeErrorInReport: true, numRuns: 1500 };

test("any Markdown gives ADF that Atlassian's schema accepts", async () => {
  const noise = fc.string({ unit: fc.constantFrom(..."ab \n\n*_`#>-[]()|<1.~!\\x"), size: "medium" });
  const accepted = (source) => assert.ok(valid(markdownToAdf(source)), JSON.stringify(markdownToAdf(source)));
  await fc.assert(fc.property(fc.oneof(markdowns, noise), accepted), RUNS);
});

test("writing loses no word, in ADF or in wiki markup", async () => {
  const keeps = (source) => {
    const doc = markdownToAdf(source);
    const [back, wiki] = [adfToMarkdown(doc, () => ""), adfToWiki(doc)];
    // Wiki markup has no place for a language that Jira does not know.
    const languages = JSON.stringify(doc).match(/"language":"[^"]*"/g) ?? [];
    for (const word of source.match(/w\d+w/g) ?? []) {
      assert.ok(back.includes(word), `${word} is not in ${back}`);
      assert.ok(`${wiki}${languages}`.includes(word), `${word} is not in ${wiki}`);
    }
  };
  await fc.assert(fc.property(markdowns, keeps), RUNS);
});

test("code-like prose is written as it is, and structure as structure", () => {
  const prose = "Map<K, V> <div> a && b <T:Clone> fns[0](x) ~5 to~9 &amp; snake_case_name";
  assert.equal(adfToMarkdown(markdownToAdf(prose), String), prose);
  const doc = markdownToAdf("## T\n\n- [x] a\n  - [ ] b\n\n3. c\n\n| h |\n|-|\n| x || y |\n\n```js\nf()\n```");
  assert.equal(
    adfToMarkdown(doc, String),
    "## T\n\n[x] a\n  [ ] b\n\n3. c\n\n| h |\n| --- |\n| x\\|\\| y |\n\n```js\nf()\n```",
  );
  const heap = `${"*".repeat(15_000)}a${"*".repeat(15_000)}`;
  assert.equal(adfToMarkdown(markdownToAdf(heap), String), heap);
  assert.throws(() => markdownToAdf("a".repeat(40_000)), /Jira takes 32767/);
  assert.throws(() => markdownToAdf(`${">".repeat(9000)}a`), /nested more than 40/);
});

test("patterns and paths stay as typed, beside Markdown that still formats", () => {
  const typed = String.raw`Delete *.log and tmp/* first
__init__.py, __main__ and a_b_c in src/__tests__/_x_.ts
**/*.ts and **/*.js, or src/**/a and **/b/**
C:\dir\_x and C:\*.* and \\server\share\ and dir\_y
~/a ~/b <T> 2*3*4 (a+b)*(c+d)*e x**2 + y**2
*_test.go and test_* and .*foo.* and ^\d+\.\d+$
SELECT *, count(*) and *.{a,b} or *.*
grep a\|b \$HOME
SELECT a.*, b.* FROM t or v1.* and v2.*, 1.x.*
^[a-z]*$ and [0-9]* or [*] and [*].name
"*" and '*' in _foo_bar_ and s/\*/x/
git@a.example:b.git and react@18.2.0`;
  const nodesOf = (source) => markdownToAdf(source).content[0].content;
  const marked = (source) => nodesOf(source).flatMap(({ text, marks }) => (marks ? `${marks[0].type} ${text}` : []));
  for (const line of typed.split("\n")) {
    const source = `*a* ${line} **b c** _d_`;
    assert.deepEqual(marked(source), ["em a", "strong b c", "em d"], line);
    assert.equal(adfToMarkdown(markdownToAdf(source), String), `*a* ${line} **b c** *d*`);
  }
  assert.deepEqual(
    marked("**.env** *Done.* __two words__ **a**/**b** (*c*) ~~d~~ \\*e\\* `*.x\\` **/ps** 这**是**的"),
    [
      ...["strong .env", "em Done.", "strong two words", "strong a", "strong b", "em c", "strike d", "code *.x\\"],
      ...["strong /ps", "strong 是"],
    ],
  );
  for (const line of ["* * * * * run", "* * * * *", "* 9-17 * * 1-5 run", ">= 3 are needed", ">>> f()"])
    assert.deepEqual(nodesOf(line), [{ type: "text", text: line }]);
  assert.equal(nodesOf("make \\\n  all")[0].text, "make \\");
  assert.equal(nodesOf("https://a.example/_x/__y__")[0].marks[0].attrs.href, "https://a.example/_x/__y__");
  assert.equal(
    adfToWiki(markdownToAdf("*.log tmp/* __init__.py f(x) &lt; -v \\*a\\* ~b~")),
    String.raw`\*.log tmp/* \_\_init_\_.py f\(x) &amp;lt; \-v \*a* \~b~`,
  );
});

test("an unknown node gives its text, whatever shape that has", () => {
  for (const odd of [
    { text: { value: "kept" } },
    { attrs: { text: { en: "kept" } } },
    { attrs: { title: adf("kept") } },
    { attrs: { label: ["kept"] } },
    { attrs: { formula: "kept" } },
    { content: "kept" },
    { content: [null, text("kept")] },
  ]) {
    for (const type of ["hologram", "inlineHologram"]) assert.match(read({ type, ...odd }), /^(?!.*object).*kept/);
  }
  assert.equal(read({ type: "status", attrs: { text: { text: "kept" } } }), "[kept]");
});

test("Data Center's markup is written with text escaped, and read without misleading signs", () => {
  const source = "## T\n\n**b** `x[0]` {a} a_b C:\\dir [l](https://a.example)\n\n1. a\n   - b\n\n```java\nf();\n```";
  assert.equal(
    adfToWiki(markdownToAdf(source)),
    "h2. T\n\n*b* {{x\\[0\\]}} \\{a\\} a_b C:&#92;dir [l|https://a.example]\n\n# a\n#* b\n\n{code:java}\nf();\n{code}",
  );
  const wiki = "h2. T\r\n# a\r\n#* b !s.png|thumbnail! wow!\r\n{code}\r\n# kept\r\n{code}";
  const name = (file) => (file === "s.png" ? "[image]" : undefined);
  assert.equal(wikiToMarkdown(wiki, name), "## T\n1. a\n  - b [image] wow!\n```\n# kept\n```");
});

test("wiki markup that would mislead is converted, and paths stay", () => {
  for (const [wiki, expected] of [
    ["-old- new, a-b-c, ls -l -a", "~~old~~ new, a-b-c, ls -l -a"],
    [String.raw`{{\*.log}} x\[0\] C:\*.* dir\_x`, "`*.log` x[0] C:\\*.* dir\\_x"],
    ["see {code}x{code} here", "see \n```\nx\n```\n here"],
    ["||a||b||\n|1|2|", "|a|b|\n|---|---|\n|1|2|"],
  ]) {
    assert.equal(
      wikiToMarkdown(wiki, () => undefined),
      expected,
    );
  }
});

test("chips, struck text, code, panels and macros read as Jira shows them", () => {
  const line = (...parts) => node("paragraph", {}, ...parts);
  for (const [given, expected] of [
    [line(text("49", { type: "strike" }), text("35")), "~~49~~ 35"],
    [line(node("inlineCard", { url: "https://a.example/x" }), text("and")), "https://a.example/x and"],
    [line(text("a`b", { type: "code" })), "`` a`b ``"],
    [
      node("panel", { panelType: "custom", panelIconText: "⛔" }, node("codeBlock", {}, text("x"))),
      "> [⛔]\n> ```\n> x\n> ```",
    ],
    [
      node("extension", { extensionKey: "latex", parameters: { macroParams: { body: { value: "x^2" } } } }),
      "[macro: latex] body: x^2",
    ],
  ]) {
    assert.equal(read(given), expected);
  }
});

test("an object that has more to say than its name says it", () => {
  for (const [value, expected] of [
    [{ id: "1", name: "Approval", finalDecision: "declined" }, "Approval (finalDecision: declined)"],
    [{ id: "1", name: "Reply", completedCycles: [{ breached: true }] }, "Reply (completedCycles: breached: true)"],
    [{ since: { friendly: "Today", iso8601: "2026-01-01" } }, "since: 2026-01-01"],
    [{ hasEpicLinkFieldDependency: false, showField: false }, ""],
    [{ self: "https://a.example", id: "1", name: "1.0", released: false }, "1.0"],
  ]) {
    assert.equal(textOf(value, String), expected);
  }
});

test("every node of Atlassian's schemas keeps its text, and so does an unknown one", () => {
  const types = Object.values(schemaOf("stage-0.json").definitions)
    .filter((it) => it.properties?.content)
    .flatMap((it) => it.properties.type?.enum ?? []);
  assert.ok(types.length > 25);
  for (const type of [...types, "hologram"].filter((it) => it !== "table")) {
    assert.match(read(node(type, {}, p("kept"))), /kept/, type);
  }
  const leaves = [
    ["@Ada", "mention", { id: "1", text: "@Ada" }],
    ["@1", "mention", { id: "1" }],
    [":tada:", "emoji", { shortName: ":tada:" }],
    ["2026-01-01", "date", { timestamp: "1767225600000" }],
    ["[BLOCKED]", "status", { text: "BLOCKED" }],
    ["https://a.example", "inlineCard", { url: "https://a.example" }],
    ["https://a.example", "embedCard", { url: "https://a.example" }],
    ["Spec https://a.example", "blockCard", { data: { name: "Spec", url: "https://a.example" } }],
    ["[list: project = A]", "blockCard", { datasource: { parameters: { jql: "project = A" } } }],
    ["[media 7]", "mediaInline", { id: "7" }],
    ["![a](https://a.example)", "media", { type: "external", alt: "a", url: "https://a.example" }],
    ["Type here", "placeholder", { text: "Type here" }],
    ["[macro: toc]", "extension", { extensionKey: "toc" }],
    ["[macro: toc]", "inlineExtension", { extensionKey: "toc" }],
    ["[synced block: its text is kept outside this card]", "syncBlock", {}],
    ["new", "hologram", { text: "new" }],
  ];
  for (const [expected, type, attrs] of leaves) assert.equal(read({ type, attrs }), expected);
  const task = (state, value) => node("taskItem", { state }, text(value));
  assert.equal(read(node("taskList", {}, task("TODO", "a"), task("DONE", "b"))), "[ ] a\n[x] b");
  assert.equal(
    read(node("expand", { title: "More" }, node("panel", { panelType: "warning" }, p("x")))),
    "**More**\n> [warning] x",
  );
  assert.equal(
    read(node("paragraph", {}, text("old ", { type: "strike" }), text("$&", { type: "code" }))),
    "~~old~~ `$&`",
  );
  const row = (...cells) => node("tableRow", {}, ...cells.map(([value, attrs]) => node("tableCell", attrs, p(value))));
  assert.equal(read(node("table", {}, row(["a", { rowspan: 2 }], ["b"]), row(["c"]))), "| a | b |\n| a | c |");
  let deep = p("x");
  for (let n = 0; n < 20_000; n++) deep = node("layoutColumn", {}, deep);
  assert.match(read(deep), /nested more than 100/);
});

test("criteria come from their field, else their section, else the tasks", () => {
  assert.deepEqual(criteriaOf("[ ] no", [["Acceptance criteria", "- a\n  - detail\n[x] b"]]), ["a; detail", "b"]);
  assert.deepEqual(criteriaOf("x\n## Acceptance Criteria\n1. a\n### Edge\n2. b\n## Notes\n- no", []), ["a", "Edge: b"]);
  assert.deepEqual(criteriaOf("**AC:**\n\nGiven a\nWhen b\nThen c\nGiven d\nThen e\n\n**Notes**\nno", []), [
    "Given a; When b; Then c",
    "Given d; Then e",
  ]);
  assert.deepEqual(criteriaOf("Acceptance criteria: it works", []), ["it works"]);
  assert.deepEqual(criteriaOf("AC power fails\n[ ] a\n- no", []), ["a"]);
  assert.deepEqual(criteriaOf("Just prose.", []), []);
});

test("keys are found on their own, in prose and in branch names", () => {
  const urls = ["https://a.example/browse/app-12?focusedCommentId=3#c", "a.example/boards/1?selectedIssue=APP-12"];
  for (const given of [" app-12\n", "App - 12", ...urls]) assert.equal(parseKey(given), "APP-12", given);
  for (const given of ["", "12", "APP-12 x", "APP-1?x", "https://app-12.example/"])
    assert.equal(parseKey(given), undefined);
  assert.deepEqual(keysIn(`In UTF-8, step-2 of (WEB-3). See ${urls[0]}, https://a.example/node-22`), [
    "WEB-3",
    "APP-12",
  ]);
  assert.deepEqual(keysInBranch("node-22/APP-12-csv"), ["APP-12", "NODE-22"]);
  assert.deepEqual(keysInBranch("feature_app-12_csv"), ["FEATURE_APP-12", "APP-12"]);
  assert.deepEqual(keysInBranch("main"), []);
});

test("a site is taken as users paste it, with plain http only on loopback", () => {
  for (const site of [" Acme.atlassian.net/ ", "https://acme.atlassian.net/jira/software/projects/A/boards/1"]) {
    assert.equal(parseSite(site, true), "https://acme.atlassian.net");
  }
  assert.equal(parseSite("a.example:8443/jira/browse/A-1?x", false), "https://a.example:8443/jira");
  assert.equal(parseSite("localhost:8080/", false), "http://localhost:8080");
  for (const site of ["http://a.example", "http://127.0.0.1.a.example"])
    assert.throws(() => parseSite(site, true), /Plain http/);
  for (const site of ["", "ftp://a.example", "https://u:p@a.example"])
    assert.throws(() => parseSite(site, true), /must be/);
  assert.equal(gatewayOf("https://acme.atlassian.net", "a/b"), "https://api.atlassian.com/ex/jira/a%2Fb");
});
