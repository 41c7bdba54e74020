// Parses a page, within limits that keep every later step linear.
import { Parser } from "htmlparser2";
import { parseHTML } from "linkedom";

/** @typedef {any} Element linkedom's nodes; the project has no DOM types. */

export const MAX_DEPTH = 400;
/** Each level reads all that lies below it, so nodes beyond this depth are counted once for each further level. */
const USUAL_DEPTH = 40;
const MAX_DEEP_NODES = 500_000;
const CHARACTERS_PER_NODE = 200;
const OPTIONAL_ENDS = [
  { parts: ["thead", "tbody", "tfoot"], holders: ["table"] },
  { parts: ["tr"], holders: ["table"] },
  { parts: ["td", "th"], holders: ["tr", "table"] },
  { parts: ["li"], holders: ["ul", "ol", "menu"] },
  { parts: ["dt", "dd"], holders: ["dl"] },
];

export const tooDeep = () => new Error(`it is nested more than ${MAX_DEPTH} levels deep`);

/**
 * Each call compiles its selector and reads the whole tree, and `matches` and `closest` compile theirs too.
 * @type {(root: Element, selector: string) => Element[]}
 */
export function all(root, selector) {
  return [...root.querySelectorAll(selector)];
}

/**
 * linkedom's `className` builds a set of the names, and joins them again on each read.
 * @type {(element: Element) => string}
 */
export function classOf(element) {
  return element.getAttributeNode("class")?.value.trim().replace(/\s+/g, " ") ?? "";
}

/** @type {(beside: Element, name: string, text?: string) => Element} */
export function create(beside, name, text = "") {
  return Object.assign(beside.ownerDocument.createElement(name), { textContent: text });
}

/**
 * Puts the children of `from` in the place of `target`.
 * @type {(from: Element, target?: Element) => void}
 */
export function unwrap(from, target = from) {
  for (const child of [...from.childNodes]) target.before(child);
  target.remove();
}

/**
 * Puts an element of another kind in its place, with the same attributes and children.
 * @type {(element: Element, name: string) => void}
 */
export function rename(element, name) {
  const other = create(element, name);
  for (const key of element.getAttributeNames()) other.setAttribute(key, element.getAttribute(key));
  for (const child of [...element.childNodes]) other.append(child);
  element.replaceWith(other);
}

/** @type {(html: string) => Element} */
export function parse(html) {
  // The parser's time is quadratic in the depth, so a first pass builds nothing and stops at the limit.
  let depth = 0;
  const onopentagname = () => {
    if (++depth > MAX_DEPTH) throw tooDeep();
  };
  new Parser({ onopentagname, onclosetag: () => depth-- }).end(html);
  // linkedom adds no missing <html> or <body>, and keeps a page's own as plain elements. No stray end tag
  // closes the wrapper.
  const { document } = /** @type {Element} */ (
    parseHTML(`<html><head></head><body><page-root>${html}</page-root></body></html>`)
  );
  // The parser makes a node of each entity.
  document.body.normalize();
  const elements = all(document.body, "*");
  for (const element of elements) {
    for (const name of element.getAttributeNames()) {
      if (/^[A-Z][A-Za-z-]*$/.test(name)) element.setAttribute(name.toLowerCase(), element.getAttribute(name));
    }
  }
  closeImplied(elements.reverse());
  return document;
}

/**
 * These end tags may be left out, and the parser then puts some parts inside the part before them.
 * @type {(lastFirst: Element[]) => void}
 */
function closeImplied(lastFirst) {
  const names = lastFirst.map((it) => it.localName);
  for (const { parts, holders } of OPTIONAL_ENDS) {
    for (const part of lastFirst.filter((_, at) => parts.includes(names[at]))) {
      let before;
      for (let at = part.parentElement; at && !holders.includes(at.localName); at = at.parentElement) {
        if (parts.includes(at.localName)) before = at;
      }
      before?.after(part);
    }
  }
}

/**
 * The sum of the levels by which nodes lie deeper than `usual`.
 * @type {(element: Element, usual: number, depth?: number) => number}
 */
export function nesting(element, usual, depth = 0) {
  if (depth > MAX_DEPTH + 1) throw tooDeep();
  let sum = Math.max(depth - usual, 0) * (1 + (element.data?.length ?? 0) / CHARACTERS_PER_NODE);
  for (let child = element.firstChild; child; child = child.nextSibling) sum += nesting(child, usual, depth + 1);
  return sum;
}

/** @type {(body: Element) => void} */
export function checkNesting(body) {
  if (nesting(body, USUAL_DEPTH) <= MAX_DEEP_NODES) return;
  throw new Error(`its nodes lie more than ${MAX_DEEP_NODES} levels, in sum, below level ${USUAL_DEPTH}`);
}
