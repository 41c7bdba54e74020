// Finds a page's main content.
import { Readability } from "@mozilla/readability";
import { flattenCode } from "./code.mjs";
import { nameIcons } from "./icons.mjs";
import { numberLists } from "./lists.mjs";
import { toMarkdown } from "./markdown.mjs";
import { writeFormulas } from "./math.mjs";
import { placeStreamedParts } from "./streamed.mjs";
import { all, checkNesting, create, nesting, parse, unwrap } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

/** Readability's time grows much faster than the page. */
const MAX_SCORED_ELEMENTS = 5_000;
const MAX_SCORED_NESTING = 10_000;
const SCORED_DEPTH = 20;
const NEVER_CONTENT = [
  "script, style, noscript, template, rp, canvas, iframe, object, select, dialog, title:not(svg title), meta, link",
  "nav, [role=navigation], [role=search], [role=dialog], [role=banner], [role=contentinfo]",
  // Other tabs of a code sample are content, though they start hidden.
  "[hidden]:not([role=tabpanel]):not([hidden=until-found])",
  ".headerlink, .hash-link, .mw-editsection, #read-only-cursor-text-area, .crayon-plain-wrap, .CodeMirror-measure",
].join(", ");

/**
 * @param {string} html
 * @param {string} url
 * @returns {string} Empty when the page shows no text.
 */
export function pageMarkdown(html, url) {
  const { body } = parse(html.replace(/<!doctype[^<>]*>/i, "").replace(/\r\n?/g, "\n"));
  for (const shadow of all(body, "template[shadowrootmode]")) unwrap(shadow);
  placeStreamedParts(body);
  checkNesting(body);
  writeFormulas(body);
  const title = body.querySelector("title:not(svg title)")?.textContent.replace(/\s+/g, " ").trim();
  const base = URL.parse(body.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
  for (const element of all(body, NEVER_CONTENT)) element.remove();
  for (const element of all(body, "[style]")) if (isHiddenByStyle(element)) element.remove();
  for (const button of all(body, "button")) if (/^\s*copy\b/i.test(button.textContent)) button.remove();
  flattenCode(body);
  nameIcons(body);
  numberLists(body);
  for (const drawing of all(body, "svg")) drawing.remove();
  // Readability would make a paragraph of each of these, so they become elements that it leaves in their sentence.
  for (const element of all(body, 'del, s, strike, .line-through, [style*="line-through"]')) markStruck(element);
  for (const element of all(body, "ins")) unwrap(element);
  for (const span of all(body, 'span[style*="vertical-align"]')) markShifted(span);
  for (const old of all(body, "tt")) old.replaceWith(create(old, "code", old.textContent));
  const markdown = toMarkdown(markedMainContent(body) ?? guessedMainContent(body), base);
  return markdown && title && !/^# /m.test(markdown.slice(0, 500)) ? `# ${title}\n\n${markdown}` : markdown;
}

/** @type {(element: Element) => boolean} */
function isHiddenByStyle(element) {
  if (!/(?:^|[;\s])(?:display:\s*none|visibility:\s*hidden)/i.test(element.getAttribute("style"))) return false;
  // A script shows these later: another tab of a code sample, or the whole page once it has loaded.
  return !element.matches("html, body, main, [role=tabpanel]") && !element.querySelector("pre, main, h1");
}

/**
 * Word processors raise and lower text by style. Pages also align whole labels that way, so only a short word counts.
 * @type {(span: Element) => void}
 */
function markShifted(span) {
  const tag = /vertical-align:\s*(sup|sub)/.exec(span.getAttribute("style"))?.[1];
  if (tag && !span.firstElementChild && /^\S{1,5}$/.test(span.textContent))
    span.replaceWith(create(span, tag, span.textContent));
}

/** @type {(element: Element) => void} */
function markStruck(element) {
  const parts = all(element, "td, li, p");
  for (const part of parts.length > 0 ? parts : [element]) {
    if (part.closest("[data-struck]") || part.firstElementChild?.hasAttribute("data-struck")) continue;
    const struck = create(part, "span");
    struck.setAttribute("data-struck", "");
    for (const child of [...part.childNodes]) struck.append(child);
    part.append(struck);
  }
  if (/^(DEL|S|STRIKE|SPAN)$/.test(element.nodeName)) unwrap(element);
}

/** @type {(element: Element) => number} */
function sizeOf(element) {
  return element.textContent.replace(/\s+/g, "").length;
}

/**
 * What the page itself calls its content. Documentation nearly always says, and Readability would thin it out.
 * @type {(body: Element) => Element | undefined}
 */
function markedMainContent(body) {
  const size = sizeOf(body);
  const mains = all(body, "main, [role=main]").filter((main) => sizeOf(main) > Math.min(size / 5, 500));
  const articles = all(body, "article");
  return mains[0] ?? (articles.length === 1 && sizeOf(articles[0]) > size / 2 ? articles[0] : undefined);
}

/**
 * Readability's choice if it kept the code, the tables and most headings; or else the page without its frame.
 * @type {(body: Element) => Element}
 */
function guessedMainContent(body) {
  for (const element of all(body, "body > header, footer, aside, .sidebar, #sidebar, #footer")) {
    if (!element.querySelector("h1, pre, table") && !element.closest("article, section")) element.remove();
  }
  if (all(body, "*").length > MAX_SCORED_ELEMENTS || nesting(body, SCORED_DEPTH) > MAX_SCORED_NESTING) return body;
  const copy = parse(body.innerHTML.replace(/<\/?(html|head|body)\b[^<>]*>/gi, ""));
  const article = new Readability(copy, { keepClasses: true, serializer: (node) => node }).parse()?.content;
  /** @type {(selector: string, share: number) => boolean} */
  const keeps = (selector, share) => all(article, selector).length >= Math.floor(all(body, selector).length * share);
  return article && keeps("pre", 1) && keeps("table", 1) && keeps("h2, h3, h4", 0.8) ? article : body;
}
