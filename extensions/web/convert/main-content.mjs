// Tells a page's content from its frame, and from what it hides.
import { Readability } from "@mozilla/readability";
import { all, classOf, create, nesting, parse, rename } from "./tree.mjs";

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
  const hidden = all(body, "noscript, [hidden], [style], [class*=hidden], [class*=d-none]").filter(isHidden);
  const [largest] = hidden
    .filter((it) => it.querySelector("p, li, pre"))
    .map((element) => ({ element, size: sizeOf(element) }))
    .sort((a, b) => b.size - a.size);
  for (const element of hidden.filter((it) => it !== largest?.element)) hide(element);
  if (!largest) return;
  if (isWholeContent(body, largest.element, sizeOf(largest.element))) {
    for (const name of ["hidden", "style"]) largest.element.removeAttribute(name);
    rename(largest.element, "div");
  } else hide(largest.element);
}

/** @type {(element: Element) => boolean} */
function isHidden(element) {
  const name = element.localName;
  if (name === "noscript" || (element.hasAttribute("hidden") && element.getAttribute("hidden") !== "until-found"))
    return true;
  if (/^(span|input|select|textarea|iframe)$/.test(name) && isHiddenByClass(classOf(element))) return true;
  if (!/(?:^|[;\s])(?:display:\s*none|visibility:\s*hidden)/i.test(element.getAttribute("style"))) return false;
  // A script shows these later: another tab of a code sample, or the whole page once it has loaded.
  return !element.matches("html, body, main") && !element.querySelector("pre, main, h1");
}

/**
 * A second class may show it on a wide screen, as in `hidden md:inline`.
 * @type {(names: string) => boolean}
 */
function isHiddenByClass(names) {
  return (
    /(?:^| )(?:hidden|d-none)(?: |$)/.test(names) && !/:(inline|block|flex|grid|table|contents)|d-\w\w+-/.test(names)
  );
}

/**
 * A short page that has its own heading or paragraph means what it shows, such as that an order failed.
 * @type {(body: Element, hidden: Element, size: number) => boolean}
 */
function isWholeContent(body, hidden, size) {
  if (size <= MIN_PAGE_CHARACTERS || sizeOf(body) - size >= MIN_PAGE_CHARACTERS) return false;
  return (
    hidden.localName === "noscript" || all(body, "h1, h2, h3, p").every((it) => hidden.contains(it) || !sizeOf(it))
  );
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
  const name = heading?.textContent.trim();
  // One that is a link, a logo or the end of the title is the site's name.
  if (name && title.startsWith(name) && !heading.closest("a") && !heading.querySelector("a")) {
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
  const [marked, articles] = [all(body, MAIN), all(body, "article")];
  if (marked.length + articles.length === 0) return undefined;
  const size = sizeOf(body);
  const mains = marked.filter((it) => !it.parentElement.closest(MAIN) && sizeOf(it) > Math.min(size / 5, 500));
  if (mains.length > 0) return mains;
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
  const stretch = stretchOf(keptByReadability(body, elements));
  const within = new Set(stretch);
  /** @type {(element: Element) => boolean} */
  const isKept = (element) => element !== null && (within.has(element) || isKept(element.parentElement));
  /** @type {(name: RegExp, share: number) => boolean} */
  const keeps = (name, share) => {
    const found = elements.filter((it) => name.test(it.localName));
    return found.filter(isKept).length >= Math.floor(found.length * share);
  };
  return stretch.length > 0 && keeps(/^pre$/, 1) && keeps(/^table$/, 1) && keeps(/^h[234]$/, 0.8) ? stretch : whole;
}

/**
 * The images and the holders of text that Readability keeps, in the page's order. It works on a numbered copy.
 * @type {(body: Element, elements: Element[]) => Element[]}
 */
function keptByReadability(body, elements) {
  for (const [at, element] of elements.entries()) element.setAttribute("data-at", at);
  const copy = parse(body.innerHTML.replace(/<\/?(html|head|body)\b[^<>]*>/gi, ""));
  // Readability replaces these, and merges their attributes, so their texts carry the number themselves.
  for (const element of all(copy, "div, section, page-root[data-at]")) {
    for (const text of [...element.childNodes].filter(isText)) {
      const holder = create(element, "data", text.data);
      holder.setAttribute("data-at", element.getAttribute("data-at"));
      text.replaceWith(holder);
    }
  }
  const article = new Readability(copy, { keepClasses: true, serializer: (node) => node }).parse()?.content;
  const kept = new Set(article ? numbersIn(article) : []);
  return elements.filter((_, at) => kept.has(`${at}`));
}

/** @type {(node: Element) => boolean} */
function isText(node) {
  return node.nodeType === node.TEXT_NODE && /\S/.test(node.data);
}

/**
 * For each text and image, the number of the nearest element that has one.
 * @type {(element: Element, outer?: string, found?: (string | undefined)[]) => (string | undefined)[]}
 */
function numbersIn(element, outer, found = []) {
  const number = element.getAttribute("data-at") ?? outer;
  if (element.localName === "img") found.push(number);
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (isText(child)) found.push(number);
    else if (child.nodeType === child.ELEMENT_NODE) numbersIn(child, number, found);
  }
  return found;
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
