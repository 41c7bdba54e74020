import assert from "node:assert/strict";
import { test } from "node:test";
import { pageMarkdown } from "./convert/page.mjs";

const CODE = ["func a() {", "\tif x < 1 {", "", "", '    s := "```"', "42", "}"];
const TOKENS = CODE.map((line) =>
  line.replace("<", "&lt;").replace(/\w+|[{}]/g, (it) => (it === "lt" ? it : `<span class="k">${it}</span>`)),
);
const each = (line, between = "") => TOKENS.map((text, at) => line(text, at + 1)).join(between);
const PLAIN = TOKENS.join("\n");
const NUMBERS = each((_, n) => n, "\n");
const nbsp = (text) => text.replace(/^ +/, (run) => "&nbsp;".repeat(run.length));
const columns = (a, b, names = ["", ""]) =>
  `<table><tbody><tr>\n<td class="${names[0]}">${a}</td>\n<td class="${names[1]}">${b}</td></tr></tbody></table>`;

const LAYOUTS = {
  "Pygments table": columns(
    `<div class="linenodiv"><pre>${NUMBERS}</pre></div>`,
    `<div><pre><span></span>${PLAIN}\n</pre></div>`,
    ["linenos", "code"],
  ),
  "Pygments inline": `<pre>${each((it, n) => `<span class="linenos">${n}</span>${it}\n`)}</pre>`,
  Rouge: `<pre class="highlight"><code>${columns(`<pre class="lineno">${NUMBERS}\n</pre>`, `<pre>${PLAIN}\n</pre>`, ["rouge-gutter gl", "rouge-code"])}</code></pre>`,
  "Chroma table": columns(
    `<pre class="chroma"><code>${each((_, n) => `<span class="lnt">${n}\n</span>`)}</code></pre>`,
    `<pre><code>${each((it) => `<span class="line"><span class="cl">${it}\n</span></span>`)}</code></pre>`,
    ["lntd", "lntd"],
  ),
  "Chroma inline": `<pre><code>${each((it, n) => `<span class="line"><span class="ln">${n}</span><span class="cl">${it}\n</span></span>`)}</code></pre>`,
  "Chroma styles": `<pre><code>${each((it, n) => `<span style="display:flex"><span style="user-select:none">${n}</span><span>${it}\n</span></span>`)}</code></pre>`,
  Prism: `<div class="code-toolbar"><pre class="line-numbers"><code>${PLAIN}<span aria-hidden="true" class="line-numbers-rows"><span></span></span></code></pre><div class="toolbar"><span>Go</span><button>Copy</button></div></div>`,
  "rehype-prism": `<pre><code>${each((it) => `<span class="code-line line-number">${it}\n</span>`)}</code></pre>`,
  "highlight.js": `<pre><code class="hljs"><table class="hljs-ln">${each((it, n) => `<tr><td class="hljs-ln-line hljs-ln-numbers"><div class="hljs-ln-n" data-line-number="${n}"></div></td><td class="hljs-ln-line hljs-ln-code">${it || " "}</td></tr>`)}</table></code></pre>`,
  Shiki: `<pre class="shiki"><code>${each((it) => `<span class="line">${it}</span>`, "\n")}</code></pre>`,
  "Shiki in a grid": `<pre><code>${each((it) => `<span class="line">${it}</span>`)}</code></pre>`,
  VitePress: `<div class="line-numbers-mode"><button class="copy"></button><span class="lang">go</span><pre><code>${PLAIN}</code></pre><div class="line-numbers-wrapper">${each((_, n) => `<span class="line-number">${n}</span><br>`)}</div></div>`,
  "Expressive Code": `<figure><pre><code>${each((it, n) => `<div class="ec-line"><div class="gutter"><div class="ln">${n}</div></div><div class="code">${it || "\n"}</div></div>`)}</code></pre><div class="copy"><button title="Copy to clipboard"><div></div></button></div></figure>`,
  Docusaurus: `<pre><code>${each((it) => `<span class="token-line"><span class="codeLineNumber_a"></span><span class="token plain">${it}</span><br></span>`)}</code></pre>`,
  "prism-react-renderer": `<pre>${each((it) => `<div class="token-line"><span>${it || "\n"}</span></div>`)}</pre>`,
  "react-syntax-highlighter": `<pre><code>${each((it, n) => `<span class="comment linenumber">${n}</span>${it}\n`)}</code></pre>`,
  "GitHub gist": `<table class="highlight">${each((it, n) => `\n <tr>\n  <td class="blob-num js-line-number" data-line-number="${n}"></td>\n  <td class="blob-code blob-code-inner">${it || "\n"}</td>\n </tr>`)}</table>`,
  "GitHub blob": `<textarea id="read-only-cursor-text-area">x</textarea><div><div class="react-line-numbers">${each((_, n) => `<div>${n}</div>`)}</div><div class="react-code-lines">${each((it) => `<div class="react-code-text"><div><div class="react-file-line">${it || "\n"}</div></div></div>`)}</div></div>`,
  GitLab: `<div><div class="line-numbers">${each((_, n) => `<a href="#L${n}">${n}</a>`)}</div><div class="blob-content"><pre><code>${each((it) => `<span class="line">${it}</span>`, "\n")}</code></pre></div></div>`,
  "CodeMirror 5": `<div class="CodeMirror"><div class="CodeMirror-measure"><pre>xxxx</pre></div><div class="CodeMirror-code">${each((it, n) => `<div><div class="CodeMirror-gutter-wrapper"><div>${n}</div></div><pre class="CodeMirror-line"><span>${it || "&#8203;"}</span></pre></div>`)}</div></div>`,
  "CodeMirror 6": `<div><div class="cm-gutters">${each((_, n) => `<div>${n}</div>`)}</div><div class="cm-content">${each((it) => `<div class="cm-line">${it || "<br>"}</div>`)}</div></div>`,
  SyntaxHighlighter: columns(
    each((_, n) => `<div class="line number${n}">${n}</div>`),
    `<div class="container">${each((it, n) => `<div class="line number${n}"><code>${nbsp(it) || "&nbsp;"}</code><code></code></div>`)}</div>`,
    ["gutter", "code"],
  ),
  Hexo: columns(
    `<pre>${each((_, n) => `<span class="line">${n}</span><br>`)}</pre>`,
    `<pre>${each((it) => `<span class="line">${it}</span><br>`)}</pre>`,
    ["gutter", "code"],
  ),
  Torchlight: `<pre><code class="torchlight"><!-- Torchlight -->${each((it, n) => `<div class="line"><span class="line-number">${n}</span>${nbsp(it) || "&nbsp;"}</div>`)}</code></pre>`,
  rustdoc: `<pre class="rust"><code>${each((it, n) => `<a href="#${n}" data-nosnippet>${n}</a>${it}\n`)}</code></pre>`,
  "older rustdoc": `<div><div data-nosnippet><pre class="src-line-numbers">${NUMBERS}</pre></div><pre class="rust"><code>${PLAIN}</code></pre></div>`,
  MkDocs: `<pre><span></span><button class="md-clipboard" title="Copy"></button><code>${each((it, n) => `<span><a href="#l${n}"></a><span class="linenos" data-linenos="${n} "></span>${it}\n</span>`)}</code></pre>`,
  "a row for each line": `<table>${each((it, n) => `<tr><td class="gutter">${n}<td><code>${it}</code>`)}</table>`,
  "an unmarked column": columns(
    each((_, n) => n, "<br>"),
    `<pre>${PLAIN}</pre>`,
  ),
  "prompts that cannot be selected": `<pre>${each((it) => `<span style="user-select: none">$ </span>${it}\n`)}</pre>`,
  Prettify: `<pre><ol class="linenums">${each((it) => `<li>${it || "&nbsp;"}</li>`)}</ol></pre>`,
  "pre inside code": `<code>\n<pre>${PLAIN}</pre>\n</code>`,
  "code with breaks": `<code>${each(nbsp, "<br>")}</code>`,
  "breaks and newlines": `<code>${each(nbsp, "<br>\n")}</code>`,
  "code for each line": `<pre>${each((it) => `<code>${it}</code>`)}</pre>`,
  "copied from an editor": `<div style="font-family: monospace; white-space: pre;">${each((it) => (it ? `<div>${it}</div>` : "<br>"))}</div>`,
};

test("every highlighter's layout gives the code as it would be copied", () => {
  const prose = "This sentence, like the next, tells of the code. ".repeat(12).trim();
  const expected = `${prose}\n\n\`\`\`\`\n${CODE.join("\n")}\n\`\`\`\`\n\n${prose}`;
  const wrong = Object.entries(LAYOUTS).flatMap(([name, html]) =>
    ["main", "div"].flatMap((tag) => {
      const text = pageMarkdown(`<${tag}><p>${prose}</p>${html}<p>${prose}</p></${tag}>`, "https://a.example/");
      return text === expected ? [] : [[name, tag, text.replaceAll(prose, "")]];
    }),
  );
  assert.deepEqual(wrong, []);
});

test("numbers that are content stay", () => {
  for (const [html, expected] of [
    ['<pre class="line-numbers">1\n2</pre>', "```\n1\n2\n```"],
    ['<div class="line-numbers"><pre>1\n2</pre></div>', "```\n1\n2\n```"],
    ["<table><tr><td>404<td><pre>Gone</pre></table>", "404\n\n```\nGone\n```"],
    ['<table><tr><td class="line-number">7<td>Bus</table>', "| 7 | Bus |\n| --- | --- |"],
    ['<pre><code class="language-sh">a</code></pre><pre>1</pre>', "```sh\na\n```\n\n```\n1\n```"],
  ]) {
    assert.equal(pageMarkdown(`<main>${html}</main>`, "https://a.example/"), expected);
  }
});
