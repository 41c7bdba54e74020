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

test("what only a style sheet keeps apart stays apart", () => {
  reads([
    [
      '<div class="price"><span class="visually-hidden">Regular price</span><span><s>$49</s></span><span class="visually-hidden">Sale price</span><span>$35</span></div>',
      "Regular price ~~$49~~ Sale price $35",
    ],
    [
      '<p><span class="text-decoration-line-through">49</span><span>35</span> <span class="a-price a-text-price" data-a-strike="true">$49</span> <span class="strikethrough">7</span></p>',
      "~~49~~ 35 ~~$49~~ ~~7~~",
    ],
    ['<div class="flex gap-2"><span>Stars</span><span>12</span><span>34</span></div>', "Stars 12 34"],
    [
      '<h3>timeout<span class="badge">Deprecated</span></h3><p><code>id</code><span class="type">string</span><span class="required">required</span></p>',
      "### timeout Deprecated\n\n`id` string required",
    ],
    [
      '<p><code>a</code><code>b</code> <a href="/a">one</a><a href="/b">two</a></p>',
      "`a` `b` [one](https://a.example/a) [two](https://a.example/b)",
    ],
    [
      '<p><span style="display:block">Line 1</span><span style="display:block">2 items</span><span class="block">3</span><span class="d-block">4</span></p>',
      "Line 1\n\n2 items\n\n3\n\n4",
    ],
    ["<x-card><x-title>Plan</x-title><x-price>5</x-price><x-seats>10</x-seats></x-card>", "Plan 5 10"],
    [
      '<div style="white-space: pre-wrap">one\n  two\n\nthree</div><p class="whitespace-pre-line">a\nb</p>',
      "one  \ntwo  \n  \nthree\n\na  \nb",
    ],
    [
      '<p>In stock<span class="hidden">Sold out</span><span class="d-none">Error</span><span class="hidden md:inline"> today</span></p>',
      "In stock today",
    ],
  ]);
});

test("a word that is cut into elements stays whole", () => {
  reads([
    [
      '<p><span class="c1">Hel</span><span class="c2">lo</span> <span class="initial">T</span><span>he</span></p>',
      "Hello The",
    ],
    ['<p><span class="NormalTextRun">da</span><span class="NormalTextRun SpellingError">ta</span></p>', "data"],
    [
      '<p><span>1</span><span>2</span> <span class="hover:line-through">kept</span> soft&shy;ware</p>',
      "12 kept software",
    ],
    ['<p>run(<em>*args</em>, <em>_x</em>) <code><a href="/V">Vec</a>&lt;T&gt;</code></p>', "run(*args, _x) `Vec<T>`"],
    ['<p><code><a href="/V">Vec</a></code></p>', "[`Vec`](https://a.example/V)"],
    ['<p>npm i <a href="/cdn-cgi" data-cfemail="423827260271">[email protected]</a></p>', "npm i zed@3"],
  ]);
});

test("a cell keeps its column and its lines, however the table is built", () => {
  reads([
    [
      '<div role="table"><div role="row"><span role="columnheader">Plan</span><span role="columnheader">Seats</span></div><div role="row"><span role="cell">1</span><span role="cell">5</span></div></div>',
      "| Plan | Seats |\n| --- | --- |\n| 1 | 5 |",
    ],
    [
      '<div role="grid"><div role="rowgroup"><div role="row"><div role="columnheader">Plan</div><div role="columnheader">SSO</div></div></div><div role="rowgroup"><div role="row"><div role="gridcell">Pro</div><div role="gridcell"></div></div></div></div>',
      "| Plan | SSO |\n| --- | --- |\n| Pro |  |",
    ],
    [
      "<table><tr><th>A<th>B<tr><td><p>10</p><p>20</p><td><div>5</div><div>000</div></table>",
      "| A | B |\n| --- | --- |\n| 10<br>20 | 5<br>000 |",
    ],
    ["<table><thead><tr><th>A<tfoot><tr><td>Sum<tbody><tr><td>1</table>", "| A |\n| --- |\n| 1 |\n| Sum |"],
    [
      '<table><tr><th>A<th>B<th>C<tr><td>1<td style="visibility:hidden">2<td>3</table>',
      "| A | B | C |\n| --- | --- | --- |\n| 1 |  | 3 |",
    ],
    [
      "<table><tr><th>Option<th>Default<th>Safe<tr><td>a<td><pre>1</pre><td>yes<tr><td>b<td><td>no</table>",
      "Option: a\n\nDefault:\n\n```\n1\n```\n\nSafe: yes\n\nOption: b\n\nDefault:\n\nSafe: no",
    ],
    [
      "<table><tr><th><th><h3>Free</h3><th><h3>Pro</h3><tr><td>SSO<td><td>Yes</table>",
      "|  | Free | Pro |\n| --- | --- | --- |\n| SSO |  | Yes |",
    ],
  ]);
});

test("controls, tabs, notes and embedded parts say what they show", () => {
  reads([
    [
      "<p>Size <select><option>S<option selected>M<option disabled>L - sold out</select></p>",
      "Size [S; M (selected); L - sold out]",
    ],
    [
      '<p>Install: <input readonly value="npm i foo"> <input type=hidden value=no><input type=password value=no><input type=submit value="Buy"></p>',
      "Install: `npm i foo`",
    ],
    ["<textarea readonly>a:\n  b: 1\n  c: &lt;x&gt;</textarea>", "```\na:\n  b: 1\n  c: <x>\n```"],
    [
      '<p>Merged <relative-time datetime="2024-01-02T10:00:00Z"></relative-time>, <time datetime="2024-03-04">yesterday</time> <time datetime="2024-03-04"></time></p>',
      "Merged 2024-01-02T10:00:00Z, yesterday 2024-03-04",
    ],
    [
      '<p><span role="img" aria-label="3 out of 5 stars">★★★★★</span> <span class="stars" aria-label="Rated 2 of 5"><span>★</span><span>★</span><span>★</span></span></p>',
      "★★★★★ (3 out of 5 stars) ★★★ (Rated 2 of 5)",
    ],
    [
      '<ul><li><input type=checkbox checked disabled> done</li><li><svg class="lucide lucide-x"></svg> SSO</li><li><i class="fa fa-check"></i> API</li><li><i class="fas fa-times"></i> Audit log</li></ul>',
      "-   [x] done\n-   (x icon) SSO\n-   (check icon) API\n-   (times icon) Audit log",
    ],
    [
      '<p>Demo:</p><iframe src="https://codepen.example/x" title="Live demo"></iframe><video src="/v.mp4">Your browser does not support video.</video>',
      "Demo:\n\n[Embedded: Live demo](https://codepen.example/x) [Embedded: video](https://a.example/v.mp4)",
    ],
    ['<svg role="img"><g><text>Client</text><text>Server</text></g></svg>', "[Drawing: Client; Server]"],
    [
      '<div class="tabbed-set"><input checked id="__tabbed_1_1" type="radio"><input id="__tabbed_1_2" type="radio"><div class="tabbed-labels"><label for="__tabbed_1_1">Linux</label><label for="__tabbed_1_2">Windows</label></div><div class="tabbed-content"><div class="tabbed-block"><pre>rm x</pre></div><div class="tabbed-block"><pre>del x</pre></div></div></div>',
      "[Tab: Linux]\n\n```\nrm x\n```\n\n[Tab: Windows]\n\n```\ndel x\n```",
    ],
    [
      '<div><div role="tablist"><button role="tab" id="t1" aria-controls="p1">npm</button><button role="tab" id="t2" aria-controls="p2">yarn</button></div><div role="tabpanel" id="p1" aria-labelledby="t1"><p>Run A</p></div><div role="tabpanel" id="p2" hidden aria-labelledby="t2"><p>Run B</p></div></div>',
      "[Tab: npm]\n\nRun A\n\n[Tab: yarn]\n\nRun B",
    ],
    [
      '<div class="tabs-container"><ul role="tablist"><li role="tab">v1</li><li role="tab">v2</li></ul><div><div role="tabpanel">Use A</div><div role="tabpanel" hidden>Use B</div></div></div>',
      "[Tab: v1]\n\nUse A\n\n[Tab: v2]\n\nUse B",
    ],
    [
      '<h3><button aria-expanded="false" aria-controls="a1">Refunds?</button></h3><div id="a1" hidden role="region">Within 30 days.</div>',
      "### Refunds?\n\nWithin 30 days.",
    ],
    [
      '<h3><button aria-expanded="true">Copy a database to another region</button></h3><p>Steps.</p>',
      "### Copy a database to another region\n\nSteps.",
    ],
    [
      '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Deletes all.</p></div><aside class="note"><p>Aside note.</p></aside>',
      "Warning\n\nDeletes all.\n\nAside note.",
    ],
    ["<blockquote><p>Quote</p><footer>Ada</footer></blockquote>", "> Quote\n> \n> Ada"],
    ["<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>", "-   a\n    -   b\n\n-   c"],
    [
      '<div role="heading" aria-level="2">Title</div><div role="list"><span role="listitem">a</span><span role="listitem">b</span></div>',
      "## Title\n\n-   a\n-   b",
    ],
    ["<h2>a<br>b</h2><h2><div>Title</div><div>Sub</div></h2>", "## a b\n\n## Title Sub"],
    [
      '<p><mjx-container><mjx-math aria-hidden="true"><mjx-c class="mjx-c1D465"></mjx-c></mjx-math><mjx-assistive-mml><math><mi>sin</mi><mi>x</mi><mo>+</mo><msup><mrow><mi>a</mi></mrow><mn>2</mn></msup><mn>3</mn></math></mjx-assistive-mml></mjx-container></p>',
      "$sin x+a^2 3$",
    ],
  ]);
});

test("code keeps its lines, and a changed line its sign", () => {
  reads([
    [
      '<pre class="shiki has-diff"><code><span class="line diff remove">a(1)</span>\n<span class="line diff add">a(2)</span>\n<span class="line">b()</span></code></pre>',
      "```\n-a(1)\n+a(2)\n b()\n```",
    ],
    [
      '<pre><code><div class="ec-line highlight del"><div class="code">a(1)</div></div><div class="ec-line highlight ins"><div class="code">a(2)</div></div></code></pre>',
      "```\n-a(1)\n+a(2)\n```",
    ],
    [
      '<pre><code><span class="token-line code-block-diff-remove-line">a(1)<br></span><span class="token-line code-block-diff-add-line">a(2)<br></span></code></pre>',
      "```\n-a(1)\n+a(2)\n```",
    ],
    [
      '<pre class="language-diff"><code><span class="token deleted-sign deleted"><span class="token prefix deleted">-</span><span class="token line">a(1)\n</span></span><span class="token inserted-sign inserted"><span class="token prefix inserted">+</span><span class="token line">a(2)\n</span></span></code></pre>',
      "```diff\n-a(1)\n+a(2)\n```",
    ],
    ["<pre><code><del>old()</del>\n<ins>new()</ins>\nkeep()</code></pre>", "```\n[-old()-]\n{+new()+}\nkeep()\n```"],
    [
      '<pre><code style="display:grid"><span data-line="">a</span><span data-line="">  b</span></code></pre>',
      "```\na\n  b\n```",
    ],
    ['<pre><code><span class="block">a</span><span class="block">  b</span></code></pre>', "```\na\n  b\n```"],
    [
      '<pre><code><span style="display:table-row"><span style="display:table-cell;user-select:none">1</span><span style="display:table-cell">a</span></span><span style="display:table-row"><span style="display:table-cell;user-select:none">2</span><span style="display:table-cell">  b</span></span></code></pre>',
      "```\na\n  b\n```",
    ],
    [
      '<table><tr><td class="lines-num"><span data-line-number="1"></span></td><td class="lines-code chroma"><code class="code-inner">a\n</code></td></tr><tr><td class="lines-num"><span data-line-number="2"></span></td><td class="lines-code chroma"><code class="code-inner">  b\n</code></td></tr></table>',
      "```\na\n  b\n```",
    ],
    ['<div class="mermaid">graph TD\n  A--&gt;B\n  B--&gt;C</div>', "```\ngraph TD\n  A-->B\n  B-->C\n```"],
    ["<xmp><b>bold</b>\n  x</xmp>", "```\n<b>bold</b>\n  x\n```"],
    [
      '<div class="fragment"><div class="line"><a id="l1"></a><span class="lineno">    1</span>int main() {</div>\n<div class="line"><span class="lineno">    2</span>    <span class="k">return</span> 0;</div>\n<div class="ttc" id="x"><div class="ttname">main</div></div></div>',
      "```\nint main() {\n    return 0;\n```",
    ],
    [
      '<table class="diff-table"><tr><td class="blob-num blob-num-hunk"></td><td class="blob-num"></td><td class="blob-code blob-code-hunk">@@ -1 +1 @@</td></tr><tr><td class="blob-num" data-line-number="1"></td><td class="blob-num"></td><td class="blob-code blob-code-deletion"><span class="blob-code-inner" data-code-marker="-">a</span></td></tr><tr><td class="blob-num"></td><td class="blob-num" data-line-number="1"></td><td class="blob-code blob-code-addition">\n   <span class="blob-code-inner" data-code-marker="+">b</span>\n</td></tr></table>',
      "```\n@@ -1 +1 @@\n-a\n+b\n```",
    ],
  ]);
});

test("content is found where a framework or a forum puts it", () => {
  const text = `<p>${PROSE}</p>`;
  for (const [html, expected] of [
    [
      '<main><template id="pl-0-1"></template>Loading...<!--pl-0-1--></main><template id="0-1"><p>Solid text</p></template><script>$df("0-1")</script>',
      "Solid text",
    ],
    [
      '<main><x-p><template shadowrootmode="open"><b>Was <slot name="old"></slot>, now <slot>none</slot></b></template><span slot="old">49</span>35</x-p></main>',
      "**Was 49, now 35**",
    ],
    [`<noscript><h1>Topic</h1>${text}</noscript><div id="app"></div>`, "# Topic\n\n…"],
    ['<noscript><p>Turn on JavaScript.</p></noscript><div id="app"></div>', ""],
    [`<div style="display: none">${text}</div>`, "…"],
    [`${text}<div hidden><p>No. ${PROSE}${PROSE}</p></div>`, "…"],
    [`<nav><a href="/">Home</a><main>${text}</main>`, "…"],
    ["<main><h1>Index</h1><nav><p>The first chapter</p></nav></main>", "# Index\n\nThe first chapter"],
    [`<main>${text}</main><main>${text}</main>`, "…\n\n…"],
    [`<article>${text}</article><div class="comments"><p>Set x.</p></div>`, "…\n\nSet x."],
    [
      `<title>run · Docs</title><header><h1>run</h1>Deprecated</header><main>${text}</main>`,
      "# run\n\nDeprecated\n\n…",
    ],
  ]) {
    assert.equal(markdown(html).replaceAll(PROSE, "…"), expected, html);
  }
});

test("what only resembles a row, a line or a change is left as it is, and tabs of any make are named", () => {
  reads([
    [
      '<div class="flex items-baseline"><span>$</span><span class="text-4xl">19</span><span>.99</span><span>/mo</span></div>',
      "$19.99/mo",
    ],
    [
      '<dl><dt><span class="sig-prename descclassname"><span class="pre">os.</span></span><span class="sig-name descname"><span class="pre">getcwd</span></span><span class="sig-paren">(</span><span class="sig-paren">)</span></dt><dd>x</dd></dl>',
      "os.getcwd()\n:   x",
    ],
    [
      '<div><div role="tablist"><button role="tab" id="a">npm</button><button role="tab" id="b">pnpm</button></div><div role="tabpanel" aria-labelledby="a"><pre>npm i</pre></div><div role="tabpanel" hidden aria-labelledby="b"></div></div>',
      "[Tab: npm]\n\n```\nnpm i\n```\n\n[Tab: pnpm, which only a script fills]",
    ],
    [
      '<div class="vp-code-group"><div class="tabs"><input type="radio" name="g" id="t1" checked><label for="t1">npm</label><input type="radio" name="g" id="t2"><label for="t2">yarn</label></div><div class="blocks"><div class="language-sh active"><pre>npm i</pre></div><div class="language-sh"><pre>yarn</pre></div></div></div>',
      "[Tab: npm]\n\n```sh\nnpm i\n```\n\n[Tab: yarn]\n\n```sh\nyarn\n```",
    ],
    [
      '<pre><code><span class="line diff remove"><span>  a</span></span>\n<span class="line"></span>\n<span class="line diff add"><span>  -b</span></span>\n<span class="line diff remove"><span>-1</span></span></code></pre>',
      "```\n-  a\n\n+  -b\n--1\n```",
    ],
    [
      '<pre><code>a\n<span class="gatsby-highlight-code-line">  b</span><span class="gatsby-highlight-code-line">  c</span>d</code></pre>',
      "```\na\n  b\n  c\nd\n```",
    ],
    [
      '<pre><code><span class="token block comment">/* a */</span> b <span class="meta block js">{ c }</span></code></pre>',
      "```\n/* a */ b { c }\n```",
    ],
    ["<pre>a &amp;&amp; b &lt;T&gt; zero&#8203;w</pre>", "```\na && b <T> zero\u200bw\n```"],
    [
      '<form><input type="text" value="" placeholder="Search"><textarea placeholder="Comment"></textarea><select></select></form>',
      "",
    ],
  ]);
});

test("a banner, a menu or a field that a page hides stays hidden", () => {
  reads([
    ['<div role="region" aria-labelledby="c" hidden><h2 id="c">Cookies</h2><p>We use them.</p></div>', ""],
    ['<button id="q">Refunds?</button><div role="region" aria-labelledby="q" hidden>Yes.</div>', "Refunds?\n\nYes."],
    [
      '<h2>Setup <button aria-haspopup="menu" aria-controls="m"></button></h2><ul id="m" hidden><li>Delete</ul>',
      "## Setup",
    ],
    ['<p>a<span class="hidden md:inline" style="display: none">no</span></p>', "a"],
    ['<p>a<input class="hidden" value="no"><select class="d-none"><option>no</select></p>', "a"],
    ['<textarea class="hidden">no</textarea><iframe class="hidden" src="/no"></iframe>', ""],
    ["<svg><defs><text>no</text></defs><symbol><text>no</text></symbol></svg>", ""],
  ]);
  assert.equal(markdown(`<h1>Order failed</h1><div hidden><p>${PROSE}</p></div>`), "# Order failed");
});

test("a row or a cell that is a link, an item or a real cell keeps its column", () => {
  const head = '<div role="row"><span role="columnheader">A</span><span role="columnheader">B</span></div>';
  const [one, two] = ['<span role="cell">1</span>', '<span role="cell">2</span>'];
  const grid = (first) => `| A | B |\n| --- | --- |\n| ${first} | 2 |`;
  const linked = grid("[1](https://a.example/x)");
  reads([
    [`<div role="table">${head}<a role="row" href="/x">${one}${two}</a></div>`, linked],
    [`<div role="table">${head}<div role="row"><a role="cell" href="/x">1</a>${two}</div></div>`, linked],
    [`<div role="table">${head}<ul role="rowgroup"><li role="row">${one}${two}</li></ul></div>`, grid("1")],
    [`<table><tr><th><div role="columnheader">A</div><th>B<tr><td>${one}<td>2</table>`, grid("1")],
  ]);
});

test("what only resembles a gap, a copy button, an icon or a site's heading keeps its text", () => {
  const shadow = (html) => `<template shadowrootmode="open">${html}</template>`;
  reads([
    ['<div class="flex">$<!-- -->19<!-- -->%</div>', "$19%"],
    ["<p><code>a</code><!--[--><code>b</code></p>", "`a` `b`"],
    [
      "<h3><button>Copyright</button></h3><h3><button>Copying files</button></h3>",
      "### Copyright\n\n### Copying files",
    ],
    ['<div role="list"><img role="listitem" src="/a.png" alt="A"></div>', "![A](https://a.example/a.png)"],
    ['<ul><li><i class="icon-check">Included</i></ul>', "-   (check icon) Included"],
    ['<p><span class="no-strikethrough">5</span></p>', "5"],
    ['<div class="mermaid"><svg><text>A</text><text>B</text></svg></div>', "[Drawing: A; B]"],
    [`<x-a>${shadow(`<x-b>${shadow("<p>In <slot></slot></p>")}<slot></slot></x-b>`)}light</x-a>`, "In light"],
  ]);
  for (const name of ["Acme", '<img src="/logo.png">']) {
    const html = `<title>Install - Acme</title><header><h1>${name}</h1>Sign in</header><main><p>${PROSE}</p></main>`;
    assert.equal(markdown(html), `# Install - Acme\n\n${PROSE}`);
  }
});
