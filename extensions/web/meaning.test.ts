import assert from "node:assert/strict";
import { test } from "node:test";
import { pageMarkdown } from "./convert/page.mjs";

const markdown = (html) => pageMarkdown(html, "https://a.example/");
const PROSE = "This sentence, like the next, is part of the story. ".repeat(12).trim();

/** Each case is read in a page that marks its content, and in one where Readability has to find it. */
function reads(cases) {
  const wrong = cases.flatMap(([html, expected]) =>
    ["main", "div"].flatMap((tag) => {
      const text = markdown(`<${tag}><p>${PROSE}</p>${html}<p>${PROSE}</p></${tag}>`).replaceAll(PROSE, "").trim();
      return text === expected ? [] : [{ tag, expected, text }];
    }),
  );
  assert.deepEqual(wrong, []);
}

test("raised, lowered, struck and annotated text keeps its meaning", () => {
  reads([
    ["<p>2<sup>31</sup>-1, 2<sup>n+1</sup>, x<sup>2</sup>y, 10<sup>-3</sup></p>", "2^31-1, 2^(n+1), x^(2)y, 10^-3"],
    ["<p>H<sub>2</sub>O, x<sub>i</sub>, 1<sup>st</sup>, A<sup>®</sup>, b<sup>[1]</sup></p>", "H₂O, x_i, 1st, A®, b[1]"],
    ['<p>2<span style="font-size: 60%; vertical-align: super">31</span></p>', "2^31"],
    ["<p>1<sup>1</sup>&frasl;<sub>2</sub> cups, <kbd>Ctrl</kbd><kbd>C</kbd></p>", "1¹⁄₂ cups, Ctrl C"],
    ["<div>Now <del>49</del><ins>35</ins>, not <s>60</s>70.</div>", "Now ~~49~~ 35, not ~~60~~ 70."],
    ['<p><span style="text-decoration: line-through">49</span><b>35</b></p>', "~~49~~ **35**"],
    ["<p><ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</rt></ruby></p>", "漢(かん)字(じ)"],
    ["<details><summary>Why?</summary>Because.</details>", "Why?\n\nBecause."],
    ["<dl><dt>a<dd>One<dd>Two<dt>b<dd>Three</dl>", "a\n:   One\n:   Two\n\nb\n:   Three"],
    [
      '<p>a<span style="display: none">no</span><span hidden>no</span> <A HREF="/b">b</A></p>',
      "a [b](https://a.example/b)",
    ],
  ]);
});

test("a formula comes once, as TeX", () => {
  const math =
    '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></semantics></math>';
  reads([
    [`<p><span class="katex"><span>${math}</span><span aria-hidden="true">x2</span></span></p>`, "$x^2$"],
    [
      `<p><span class="mwe-math-element"><span style="display: none">${math}</span><img src="x.svg"></span></p>`,
      "$x^2$",
    ],
    ['<p><span class="MathJax_Preview">x2</span><script type="math/tex">x^2</script></p>', "$x^2$"],
    [
      "<p><math><mfrac><mn>1</mn><msqrt><msup><mi>x</mi><mn>10</mn></msup></msqrt></mfrac></math></p>",
      "$\\frac{1}{\\sqrt{x^{10}}}$",
    ],
  ]);
});

test("an icon in a cell is named once", () => {
  const row = (cell, text) => [
    `<table><tr><th>A<th>B<tr><td>a<td>${cell}</table>`,
    `| A | B |\n| --- | --- |\n| a | ${text} |`,
  ];
  reads([
    row('<svg aria-label="Yes"><path d="M0"/></svg>', "Yes"),
    row("<svg><title>Yes</title><desc>A tick</desc></svg>", "Yes"),
    row('<i class="fa fa-check" title="Yes" aria-hidden="true"></i>', "Yes"),
    row('<span role="img" aria-label="Yes"><svg></svg></span>', "Yes"),
    row('<svg aria-hidden="true"><title>Tick</title></svg><span class="sr-only">Yes</span>', "Yes"),
    row('<svg aria-label="Yes"></svg><span class="sr-only">Yes</span>', "Yes"),
    row('<img src="data:," title="Yes">', "Yes"),
    row('<i class="fa-solid fa-xmark"></i>', "(xmark icon)"),
    row('<input type="checkbox" checked disabled>', "[x]"),
    row('<input type="checkbox">', "[ ]"),
    row('<span aria-label="No">—</span>', "— (No)"),
    row("", ""),
  ]);
});

test("spans cover their cells, and lists count as a browser does", () => {
  reads([
    [
      "<table><caption>Plans</caption><tr><th>A<th>B<th>C<tr><td colspan=3>All<tr><td>a<td colspan=2 rowspan=2>x<tr><td>b</table>",
      "Plans\n\n| A | B | C |\n| --- | --- | --- |\n| All |  |  |\n| a | x | x |\n| b | x | x |",
    ],
    [
      "<table><thead><tr><th>A<th>B<tbody><tr><td><p>a<th>b<tr><td>c<td>d</table>",
      "| A | B |\n| --- | --- |\n| a | b |\n| c | d |",
    ],
    ["<ol><li><p>a<li><p>b<li><p>c</ol>", "1.  a\n\n2.  b\n\n3.  c"],
    ["<ol start=0><li>a<li value=7>b<li>c</ol>", "0.  a\n7.  b\n8.  c"],
    ["<ol reversed><li>a<ol type=a><li>x<li>y</ol><li>b</ol>", "2.  a\n    a.  x\n    b.  y\n\n1.  b"],
    ["<ol type=I start=4><li>a</li><li hidden>no</li><li>b</ol>", "IV. a\nV.  b"],
  ]);
});

test("what React streams is put in its place, and what is hidden stays so", () => {
  const waiting = (id, fallback = "Loading...") => `<!--$?--><template id="${id}"></template>${fallback}<!--/$-->`;
  const html = `<main>${waiting("B:0", `<!--$-->Loading<!--/$-->more`)}<p>End</p>${waiting("B:9", "Never came")}</main>
    <div hidden id="S:0"><h1>Text</h1><p hidden>no</p>${waiting("B:a")}
      <table><tbody><tr><th>A</th></tr>${waiting("xB:2", "<tr><td>Loading</td></tr>")}</tbody></table></div>
    <script>$RC("B:0","S:0")</script>
    <div hidden id="S:a"><p>Inner <template id="P:3"></template></p></div><div hidden id="S:3">part</div>
    <table hidden><tbody id="xS:2"><tr><td>row</td></tr></tbody></table><div hidden id="S:7">no</div>`;
  assert.equal(markdown(html), "# Text\n\nInner part\n\n| A |\n| --- |\n| row |\n\nEnd\n\nNever came");
});

test("a shape that would take too long is refused with its limit", () => {
  assert.throws(() => markdown("<b>".repeat(100_000)), /400 levels/);
  assert.throws(() => markdown("<div>".repeat(390) + "<p>a".repeat(2000)), /500000 levels/);
  const spans = `<table><tr>${"<td colspan=50 rowspan=0>a".repeat(50)}${"<tr><td>b".repeat(100)}</table>`;
  assert.throws(() => markdown(`<main>${spans}</main>`), /200000 cells/);
});
