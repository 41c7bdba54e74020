// Turndown, with what documentation needs: tables, code blocks however they are marked up, and absolute links.
import Turndown from "turndown";
import { gridOf, prepareTables } from "./table.mjs";
import { create } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

/** Raised text that reads the same on the line: ordinals, signs and footnote marks. */
const PLAIN_SUP = /^(?:[™®©℠*†‡§°+\p{Sc}]+|[.,]\d\d\s?\p{Sc}?|\[.*\]|\[.*\]\(.*\))$/u;
const ORDINAL = /^(st|nd|rd|th|er|re|ème|º|ª)$/;

/** @type {(root: Element, base: string) => string} */
export function toMarkdown(root, base) {
  /** @type {(given: string | null) => string | undefined} */
  const absolute = (given) => {
    const url = given === null ? null : URL.parse(given, base);
    const usable = url && /^(https?|mailto):$/.test(url.protocol);
    return usable ? url.href.replaceAll("(", "%28").replaceAll(")", "%29") : undefined;
  };
  const turndown = new Turndown({ headingStyle: "atx", bulletListMarker: "-", hr: "---" });
  // A model reads this. Escapes would only change names such as __init__ and a[0]. Prose loses only the hints
  // for breaking a line, which cut words.
  turndown.escape = (text) => text.replace(/[\u00ad\u200b]/g, "");
  /** @type {(filter: Turndown.Filter, replacement: (content: string, node: Element) => string) => void} */
  const rule = (filter, replacement) => void turndown.addRule(String(filter), { filter, replacement });
  rule("a", (content, node) => {
    const text = content.replace(/[\s\u200b]+/g, " ").trim();
    const href = node.getAttribute("href");
    if (href?.startsWith("#") && /^[#¶§]?$/.test(text)) return "";
    const url = absolute(href);
    if (!url || !text || node.closest("code") || (href.startsWith("#") && node.closest("h1, h2, h3, h4, h5, h6")))
      return content;
    return content.trim().includes("\n") ? `${content}\n<${url}>\n\n` : `[${text}](${url})`;
  });
  rule("img", (_, node) => {
    const alt = (node.getAttribute("alt") ?? "").replace(/\s+/g, " ");
    const url = absolute(node.getAttribute("data-src") ?? node.getAttribute("src"));
    return url && !/emoji/.test(node.className) ? `![${alt}](${url})` : alt;
  });
  // The marks of italics would read as part of a name, as in `run(_path_)`.
  rule(["em", "i"], (content) => content);
  rule(["strong", "b"], (content, node) =>
    !content.trim() || content.includes("\n") || node.closest("code") ? content : `**${content}**`,
  );
  rule(["h1", "h2", "h3", "h4", "h5", "h6"], (content, node) => {
    const text = content.replace(/\s+/g, " ").trim();
    return `\n\n${text && !isGrid(node) ? `${"#".repeat(Number(node.nodeName[1]))} ` : ""}${text}\n\n`;
  });
  rule("pre", (_, node) => codeBlock(node));
  rule("sup", raised);
  rule("sub", (content, node) =>
    /^\d+$/.test(content) ? content.replace(/\d/g, (digit) => `${"₀₁₂₃₄₅₆₇₈₉"[+digit]}`) : shifted("_", content, node),
  );
  rule(
    (node) => node.hasAttribute("data-struck"),
    (content, node) => {
      const struck = content.includes("```") ? `(deleted)${content}` : content.replace(/\S(?:.*\S)?/g, "~~$&~~");
      return /^[^\s.,;:!?)]/.test(node.nextSibling?.textContent ?? "") ? `${struck} ` : struck;
    },
  );
  rule("q", (content) => `"${content}"`);
  rule("rt", (content) => `(${content})`);
  rule(["details", "summary", "legend"], (content) => `\n\n${content}\n\n`);
  rule("dt", (content) => `\n\n${content.trim()}\n`);
  rule("dd", (content) => `\n${item(":", content)}\n`);
  rule("li", (content, node) => `${item(node.getAttribute("data-marker") ?? "-", content)}\n`);
  /** @type {Map<Element, string>} */
  const cells = new Map();
  const page = { spanned: 0 };
  rule(["th", "td"], (content, node) => {
    if (!isGrid(node)) return `\n\n${content}\n\n`;
    const text = content.trim().replace(/\s+/g, (space) => (space.includes("\n") ? "<br>" : " "));
    cells.set(node, text.replaceAll("|", "\\|"));
    return "";
  });
  // What is left of a grid's content is its caption.
  rule("table", (content, node) => `\n\n${content.trim()}\n\n${isGrid(node) ? gridOf(node, cells, page) : ""}\n\n`);
  prepareTables(root);
  // Turndown's last step is quadratic in a run of white space, so the text is taken before it.
  let markdown = "";
  rule(/** @type {"div"} */ ("whole-page"), (content) => {
    markdown = content;
    return "";
  });
  const [outer, whole] = [create(root, "div"), create(root, "whole-page")];
  outer.append(whole);
  for (const child of [...root.childNodes]) whole.append(child);
  // Turndown would copy the tree before changing it, and nothing reads it afterwards.
  outer.cloneNode = () => outer;
  turndown.turndown(outer);
  return markdown.trim();
}

/** @type {(content: string, node: Element) => string} */
function raised(content, node) {
  const isNumerator = /^[/⁄]$/.test(node.nextSibling?.textContent ?? "") && node.nextElementSibling?.nodeName === "SUB";
  if (isNumerator && /^\d+$/.test(content)) return content.replace(/\d/g, (digit) => `${"⁰¹²³⁴⁵⁶⁷⁸⁹"[+digit]}`);
  const isOrdinal = ORDINAL.test(content) && /\d$/.test(node.previousSibling?.textContent ?? "");
  return isOrdinal || PLAIN_SUP.test(content) ? content : shifted("^", content, node);
}

/**
 * Brackets show where the raised or lowered text ends, unless that is plain.
 * @type {(sign: string, content: string, node: Element) => string}
 */
function shifted(sign, content, node) {
  const runsOn = /^[\p{L}\d]/u.test(node.nextSibling?.textContent ?? "");
  return /^[-−]?(\d+|\p{L}+)$/u.test(content) && !runsOn ? sign + content : `${sign}(${content})`;
}

/** @type {(marker: string, content: string) => string} */
function item(marker, content) {
  const prefix = `${marker} `.padEnd(4);
  const text = content.trim().replace(/\n(?=.)/g, `\n${" ".repeat(prefix.length)}`);
  return prefix + text + (content.endsWith("\n") ? "\n" : "");
}

/** @type {(pre: Element) => string} */
function codeBlock(pre) {
  /** @type {string} */
  const code = pre.textContent;
  const fence = "`".repeat([...code.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length + 1), 3));
  return `\n\n${fence}${pre.getAttribute("data-language") ?? ""}\n${code}\n${fence}\n\n`;
}

/** @type {(node: Element) => boolean} */
function isGrid(node) {
  return node.closest("table")?.hasAttribute("data-grid") === true;
}
