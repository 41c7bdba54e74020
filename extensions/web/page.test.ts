import assert from "node:assert/strict";
import { test } from "node:test";
import { pageMarkdown } from "./convert/page.mjs";
import { stripTags } from "./strip-tags.ts";

const markdown = (html) => pageMarkdown(html, "https://a.example/docs/page");
const PROSE = `<p>${"This sentence, like the next, is part of the story that the page tells. ".repeat(8)}</p>`;
const BODY = `<h2 id="use">Use<a href="#use">#</a></h2>${PROSE}<p>See <a href="../api_(v2)">the <code>__api__</code></a>.
<div class="highlight-python"><pre><span>if</span> a &lt; b:\n    go("\`\`\`")\n</pre><button>Copy</button></div>
<table><tr><th>Name<th>Type<tr><td rowspan=2>a<td><code>x | y</code><tr><td>z</table>`;
const KEPT = [
  "## Use\n",
  "See [the `__api__`](https://a.example/api_%28v2%29).",
  '````python\nif a < b:\n    go("```")\n````',
  "| Name | Type |\n| --- | --- |\n| a | `x \\| y` |\n| a | z |",
];

test("headings, code, tables and absolute links stay and the frame goes, however the content is marked", () => {
  const frame = '<nav>FRAME</nav><script>FRAME</script><div class="menu"><a href="/">FRAME</a></div>';
  for (const tag of ["main", "article", "div"]) {
    const content = `${frame}<${tag}>${BODY}</${tag}><footer>FRAME</footer>`;
    for (const html of [
      `<!DOCTYPE html><html><head><title>T</title></head><body>${content}`,
      `<title>T</title>${content}`,
    ]) {
      const text = markdown(html);
      for (const part of ["# T\n", ...KEPT]) assert.ok(text.includes(part), `${tag} lacks ${part}:\n${text}`);
      assert.doesNotMatch(text, /FRAME|Copy/);
    }
  }
});

test("a reference page keeps what Readability would drop", () => {
  const text = markdown(`<div>${PROSE}${PROSE}</div><div class="extra comment"><pre>npm i it</pre></div>`);
  assert.match(text, /```\nnpm i it\n```/);
});

test("old inline code stays in its sentence", () => {
  assert.match(markdown(`<div>${PROSE}Call <tt>go()</tt> first.</div>`), /Call `go\(\)` first\./);
});

test("highlighters' lines, line numbers and hidden tabs", () => {
  for (const code of [
    '<pre class="language-js"><code><span>a<br></span><span>  b<br></span></code></pre>',
    '<pre data-language="js"><div><div>a</div></div><div><div>  b</div></div></pre>',
    '<pre data-language="js">a<div>  b</div></pre>',
    '<table><tr><td class="linenos"><pre>1\n2</pre><td><pre><code class="lang-js">a\r\n  b</code></pre></table>',
    '<div role="tabpanel" hidden><pre class="language-js">a\n  b</pre></div><p hidden>no</p>',
  ]) {
    assert.equal(markdown(`<main>${code}</main>`), "```js\na\n  b\n```");
  }
});

test("links follow <base>, and script and data URLs are dropped", () => {
  const html = '<base href="/v2/"><main><a href="x">X</a> <a href="javascript:go()">Y</a> <img alt="Z" src="data:,">';
  assert.equal(markdown(html), "[X](https://a.example/v2/x) Y Z");
});

test("long flat pages, lists and tables lose nothing", () => {
  const many = (item) => Array.from({ length: 700 }, (_, n) => item(n));
  const html = `${many((n) => `<p>p${n}`).join("")}<ul>${many((n) => `<li>l${n}`).join("")}</ul>
    <table>${many((n) => `<tr><td>t${n}`).join("")}</table>`;
  const lines = markdown(`<main>${html}</main>`)
    .split("\n")
    .filter((line) => /\d/.test(line));
  assert.deepEqual(lines, [...many((n) => `p${n}`), ...many((n) => `-   l${n}`), ...many((n) => `| t${n} |`)]);
});

test("bare text drops scripts, styles and comments", () => {
  assert.equal(stripTags("<p>a &amp; b&#x21;<script>x<y</script><!-- <p>c --><P>1 < 2<style>z"), "a & b!\n1 < 2");
  assert.equal(stripTags("caf&eacute;&nbsp;&mdash; &#x10FFFFF; /?a=1&copy=2"), "café — \ufffd /?a=1&copy=2");
});
