// A formula as one line of TeX, in place of the several copies that its renderer leaves in the page.
import { all, create } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const RENDERED = ".katex, .mwe-math-element, mjx-container";
const MATHJAX_COPY = /(^|\s)MathJax(_\w+)?(\s|$)/;

/** @type {(text?: string) => string} */
const group = (text = "") => (text.length === 1 ? text : `{${text}}`);
/** @typedef {(parts: string[], element: Element) => string} Layout */
/** @type {Layout} */
const below = ([base, low]) => `${base}_${group(low)}`;
/** @type {Layout} */
const above = ([base, high]) => `${base}^${group(high)}`;
/** @type {Layout} */
const both = ([base, low, high]) => `${base}_${group(low)}^${group(high)}`;
/** @type {Record<string, Layout>} */
const LAYOUTS = {
  msub: below,
  munder: below,
  msup: above,
  mover: above,
  msubsup: both,
  munderover: both,
  mfrac: ([top, bottom], it) =>
    `\\${/^0[a-z]*$/.test(it.getAttribute("linethickness")) ? "binom" : "frac"}{${top}}{${bottom}}`,
  msqrt: (parts) => `\\sqrt{${parts.join("")}}`,
  mroot: ([base, index]) => `\\sqrt[${index}]{${base}}`,
  mfenced: (parts, it) => `${it.getAttribute("open") ?? "("}${parts.join(",")}${it.getAttribute("close") ?? ")"}`,
  mtable: (rows) => `\\begin{matrix}${rows.join(" \\\\ ")}\\end{matrix}`,
  mtr: (cells) => cells.join(" & "),
  mtext: (_, it) => `\\text{${it.textContent}}`,
  mspace: () => " ",
  mphantom: () => "",
  semantics: ([shown = ""]) => shown,
};

/** @type {(body: Element) => void} */
export function writeFormulas(body) {
  for (const script of all(body, 'script[type^="math/tex"]')) {
    while (MATHJAX_COPY.test(script.previousElementSibling?.className ?? "")) script.previousElementSibling.remove();
    replace(script, script.textContent, script.getAttribute("type").includes("display"));
  }
  for (const math of all(body, "math")) {
    const source = math.querySelector('annotation[encoding*="tex" i]')?.textContent ?? math.getAttribute("alttext");
    replace(math.closest(RENDERED) ?? math, source || texOf(math), math.getAttribute("display") === "block");
  }
}

/** @type {(element: Element, tex: string, isBlock: boolean) => void} */
function replace(element, tex, isBlock) {
  const mark = isBlock ? "$$" : "$";
  element.replaceWith(create(element, isBlock ? "p" : "span", mark + tex.replace(/\s+/g, " ").trim() + mark));
}

/**
 * A space ends a name or an exponent, so that `a^2` and `3` do not read as `a^23`.
 * @type {(parts: string[]) => string}
 */
function joined(parts) {
  const runsOn = (/** @type {number} */ at) => /[a-z^_]\w$/i.test(parts[at - 1]?.slice(-2) ?? "");
  return parts.map((part, at) => (/^\w/.test(part) && runsOn(at) ? ` ${part}` : part)).join("");
}

/** @type {(element: Element) => string} */
function texOf(element) {
  const parts = [...element.children].map(texOf);
  const name = element.localName.toLowerCase();
  if (Object.hasOwn(LAYOUTS, name)) return `${LAYOUTS[name]?.(parts, element)}`;
  return parts.length > 0 ? joined(parts) : element.textContent.replace(/[\u2061-\u2064]/g, " ").trim();
}
