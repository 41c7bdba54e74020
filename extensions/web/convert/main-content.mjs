// Tells a page's content from its frame, and from what it hides.
import { Readability } from "@mozilla/readability";
import { all, create, nesting, parse, rename } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

/** Readability's time grows much faster than the page. */
const MAX_SCORED_ELEMENTS = 5_000;
const MAX_SCORED_NESTING = 10_000;
const SCORED_DEPTH = 20;
/** A page that shows less than this may keep its content hidden, for a script or for readers without one. */
const MIN_PAGE_CHARACTERS = 200;
const MAX_HEADER_CHARACTERS = 500;
const NEVER_CONTENT = [
  "script, style, template, rp, canvas, object, dialog, title:not(svg title), meta, link",
  "[role=search], [role=dialog]",
  ".headerlink, .hash-link, .mw-editsection, #read-only-cursor-text-area, .crayon-plain-wrap, .CodeMirror-measure",
].join(", ");
const FRAME = "nav, [role=navigation], [role=banner], [role=contentinfo]";
const MAIN = "main, [role=main]";
const REPLIES = "#comments, .comments, #answers, .answers";

/** @type {(body: Element) => void} */
export function removeFrameAndHidden(body) {
  for (const element of all(body, NEVER_CONTENT)) element.remove();
  const sizes = new Map(all(body, MAIN).map((main) => [main, sizeOf(main)]));
  for (const part of all(body, FRAME)) {
    // An end tag may be missing, and a table of contents may be all that a page is for.
    const isContent = part.querySelector(MAIN) || sizeOf(part) > (sizes.get(part.closest(MAIN)) ?? Infinity) / 2;
    if (!isContent) part.remove();
  }
  const hidden = all(body, "noscript, [hidden], [style], span[class]").filter(isHidden);
  const [largest] = hidden
    .filter((it) => it.querySelector("p, li, pre"))
    .map((element) => ({ element, size: sizeOf(element) }))
    .sort((a, b) => b.size - a.size);
  for (const element of hidden.filter((it) => it !== largest?.element)) hide(element);
  if (!largest) return;
  const size = sizeOf(largest.element);
  if (size > MIN_PAGE_CHARACTERS && sizeOf(body) - size < MIN_PAGE_CHARACTERS) {
    for (const name of ["hidden", "style"]) largest.element.removeAttribute(name);
    rename(largest.element, "div");
  } else hide(largest.element);
}

/** @type {(element: Element) => boolean} */
function isHidden(element) {
  if (element.matches("noscript, [hidden]:not([hidden=until-found])")) return true;
  // A second class may show it on a wide screen, as in `hidden md:inline`.
  if (element.matches("span.hidden, span.d-none"))
    return !/:(inline|block|flex|grid|table|contents)|d-\w\w+-/.test(element.className);
  if (!/(?:^|[;\s])(?:display:\s*none|visibility:\s*hidden)/i.test(element.getAttribute("style"))) return false;
  // A script shows these later: another tab of a code sample, or the whole page once it has loaded.
  return !element.matches("html, body, main") && !element.querySelector("pre, main, h1");
}

/**
 * An invisible cell still has its column.
 * @type {(element: Element) => void}
 */
function hide(element) {
  if (element.matches('td[style*="visibility"]')) element.replaceChildren();
  else element.remove();
}

/** @type {(element: Element) => number} */
function sizeOf(element) {
  return element.textContent.replace(/\s+/g, "").length;
}

/**
 * The content, with the heading above it and the replies below it.
 * @type {(body: Element, title?: string) => Element}
 */
export function mainContent(body, title = "") {
  const parts = markedContent(body) ?? guessedContent(body);
  const root = create(body, "div");
  for (const part of parts) root.append(part);
  const heading = root.querySelector("h1") ? undefined : body.querySelector("h1");
  // One that is a link is the site's name.
  if (heading && title.includes(heading.textContent.trim()) && !heading.closest("a") && !heading.querySelector("a")) {
    const header = heading.closest("header");
    root.prepend(header && sizeOf(header) < MAX_HEADER_CHARACTERS ? header : heading);
  }
  for (const replies of all(body, REPLIES))
    if (replies.isConnected && replies.querySelector("p, pre")) root.append(replies);
  return root;
}

/**
 * What the page itself calls its content. Documentation nearly always says.
 * @type {(body: Element) => Element[] | undefined}
 */
function markedContent(body) {
  const size = sizeOf(body);
  const mains = all(body, MAIN).filter((it) => !it.parentElement.closest(MAIN) && sizeOf(it) > Math.min(size / 5, 500));
  if (mains.length > 0) return mains;
  const articles = all(body, "article");
  return articles.length === 1 && sizeOf(articles[0]) > size / 2 ? articles : undefined;
}

/**
 * The stretch that Readability chose, if it has the code, the tables and most headings; or else the page without its
 * frame. Readability only says where the content starts and ends, since it drops notes, buttons and tabs from within.
 * @type {(body: Element) => Element[]}
 */
function guessedContent(body) {
  for (const element of all(body, "body > header, footer, aside, .sidebar, #sidebar, #footer")) {
    const isNote = /note|tip|warning|caution|callout|admonition/.test(`${element.className} ${element.role}`);
    const isInText = isNote || element.closest("article, section, blockquote, figure");
    if (!isInText && !element.querySelector("h1, pre, table")) element.remove();
  }
  const elements = all(body, "*");
  const whole = [...body.childNodes];
  if (elements.length > MAX_SCORED_ELEMENTS || nesting(body, SCORED_DEPTH) > MAX_SCORED_NESTING) return whole;
  for (const [at, element] of elements.entries()) element.setAttribute("data-at", at);
  const copy = parse(body.innerHTML.replace(/<\/?(html|head|body)\b[^<>]*>/gi, ""));
  // Readability replaces elements, but an empty mark beside a text shares that text's fate.
  for (const element of all(copy, "[data-at]")) {
    const texts = [...element.childNodes].filter((it) => it.nodeName === "#text" && it.data.trim());
    for (const text of element.nodeName === "IMG" ? [element] : texts) {
      text.after(Object.assign(create(element, "data"), { id: element.getAttribute("data-at") }));
    }
  }
  const article = new Readability(copy, { serializer: (node) => node }).parse()?.content;
  const kept = article ? all(article, "data:not([data-at])").map((it) => Number(it.id)) : [];
  const stretch = stretchOf(kept.sort((a, b) => a - b).map((at) => elements[at]));
  /** @type {(selector: string, share: number) => boolean} */
  const keeps = (selector, share) =>
    stretch.flatMap((it) => (it.tagName ? [it, ...all(it, selector)] : [])).filter((it) => it.matches(selector))
      .length >= Math.floor(all(body, selector).length * share);
  return stretch.length > 0 && keeps("pre", 1) && keeps("table", 1) && keeps("h2, h3, h4", 0.8) ? stretch : whole;
}

/**
 * The run of siblings from the first of these elements to the last.
 * @type {(elements: Element[]) => Element[]}
 */
function stretchOf(elements) {
  let [first, last] = [elements[0], elements.at(-1)];
  if (!first) return [];
  if (first.contains(last)) return [first];
  while (!first.parentElement.contains(last)) first = first.parentElement;
  while (last.parentElement !== first.parentElement) last = last.parentElement;
  const siblings = [...first.parentElement.childNodes];
  return siblings.slice(siblings.indexOf(first), siblings.indexOf(last) + 1);
}
