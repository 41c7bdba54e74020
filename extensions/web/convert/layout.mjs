// Puts back the gaps and breaks that a page leaves to its style sheet, without which `12` and `34` read as `1234`.
import { all, classOf, create, rename } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const BLOCK = /(?:^|\s)(?:d-)?block(?:\s|$)|display:\s*(?:block|flex|grid|table-row|list-item)/;
const ROW = /(?:^|\s)(?:d-)?(?:inline-)?(?:flex|grid)(?:\s|$)|display:\s*(?:inline-)?(?:flex|grid)/;
const KEEPS_LINES = /(?:^|\s)whitespace-pre|white-space:\s*(?:pre|break-spaces)/;
/** A label that stands by itself, even beside bare text. */
const LABEL = /(?:^|[\s_-])(?:badge|pill|chip|sr-only|visually-?hidden|screen-reader-text|offscreen)(?:[\s_-]|$)/i;
/** Two of a kind in a row are two things. */
const UNITS = /^(A|BUTTON|CODE|KBD|LABEL|TIME)$/;
/** Word processors cut a word into spans wherever it was edited, and a search wherever it matched. */
const PART_OF_WORD = /TextRun|Mso|SpellE|GramE|highlight|match/;

/** @type {(element: Element) => string} */
export const lookOf = (element) => `${classOf(element)} ${element.getAttribute("style") ?? ""}`;

/** @type {(body: Element) => void} */
export function restoreGaps(body) {
  for (const span of all(body, "span[class], span[style]")) {
    if (BLOCK.test(lookOf(span)) && !span.closest("code, a")) rename(span, "div");
  }
  visit(body, false);
}

/** @type {(element: Element, inKeptLines: boolean) => void} */
function visit(element, inKeptLines) {
  if (/^(PRE|CODE)$/.test(element.nodeName)) return;
  const look = lookOf(element);
  const keepsLines = KEEPS_LINES.test(look) || (inKeptLines && element.nodeName === "SPAN");
  const isRow = ROW.test(look);
  // Frameworks put a comment between the parts of one text, as in `$<!-- -->19`.
  const children = [...element.childNodes].filter((it) => it.nodeType !== it.COMMENT_NODE);
  for (const [at, child] of children.entries()) {
    const next = children[at + 1];
    if (isRow && next && areApartInRow(child, next)) child.after(" ");
    if (keepsLines && child.nodeName === "#text") breakLines(child);
    if (!child.tagName) continue;
    const isLabel = LABEL.test(lookOf(child)) && /[\p{L}\d]/u.test(child.textContent);
    if (isLabel) child.before(" ");
    if (isLabel || (next?.tagName && areTwoThings(child, next))) child.after(" ");
    visit(child, keepsLines);
  }
}

/** @type {(left: Element, right: Element) => boolean} */
function areApartInRow(left, right) {
  if (!left.tagName && !right.tagName) return false;
  // A price is often a row of its sign, its number and its cents.
  return !/\p{Sc}/u.test(left.textContent.slice(-1)) && !/^[.,/]/.test(right.textContent);
}

/** @type {(text: Element) => void} */
function breakLines(text) {
  if (!text.data.trim()) return;
  const [first, ...rest] = text.data.split("\n");
  text.data = first;
  for (const line of rest.reverse()) text.after(create(text, "br"), line);
}

/** @type {(left: Element, right: Element) => boolean} */
function areTwoThings(left, right) {
  if (left.nodeName === right.nodeName && UNITS.test(left.nodeName)) return true;
  if (![left, right].every((it) => /^(SPAN|ABBR|SMALL|TIME|CODE|A)$|-/.test(it.nodeName))) return false;
  const [a, b] = [left.textContent, right.textContent];
  if (!/[\p{L}\d%]/u.test(a.slice(-1)) || !/^[\p{L}\d\p{Sc}]/u.test(b)) return false;
  // An initial, or a text that is animated sign by sign.
  if (a.length === 1 && !(/\d/.test(a) && b.length > 1)) return left.nodeName !== right.nodeName;
  if (/\d/.test(a.slice(-1)) && /^\d/.test(b)) return true;
  const isNamed = [left, right].some((it) => it.nodeName.includes("-") || /[a-z]{4}/.test(it.className));
  if (PART_OF_WORD.test(left.className + right.className)) return false;
  return isNamed && (left.nodeName !== right.nodeName || left.className !== right.className);
}
