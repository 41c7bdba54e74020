// Finds a page's main content.
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import { all, toMarkdown } from "./markdown.mjs";

/** @typedef {any} Element linkedom's nodes; the project has no DOM types. */

const MAX_DEPTH = 400;
/** Readability's time grows much faster than the page. */
const MAX_SCORED_ELEMENTS = 10_000;
const NEVER_CONTENT = [
  "script, style, noscript, template, svg, canvas, iframe, object, select, dialog, title, meta, link",
  "nav, [role=navigation], [role=search], [role=dialog], [role=banner], [role=contentinfo]",
  // Other tabs of a code sample are content, though they start hidden.
  "[hidden]:not([role=tabpanel]):not([hidden=until-found])",
  ".headerlink, .hash-link, .mw-editsection, .linenos, .lineno, .line-numbers-rows, td.gutter",
].join(", ");

/**
 * @param {string} html
 * @param {string} url
 * @returns {string} Empty when the page shows no text.
 */
export function pageMarkdown(html, url) {
  // linkedom adds no missing <html> or <body>, and keeps a page's own as plain elements.
  const { body } = parse(html.replace(/<!doctype[^<>]*>/i, "").replace(/\r\n?/g, "\n"));
  checkDepth(body);
  const title = body.querySelector("title:not(svg title)")?.textContent.replace(/\s+/g, " ").trim();
  const base = URL.parse(body.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
  for (const element of all(body, NEVER_CONTENT)) element.remove();
  for (const button of all(body, "button")) if (/^\s*copy\b/i.test(button.textContent)) button.remove();
  // Readability would make a paragraph of each <tt>.
  for (const old of all(body, "tt")) {
    old.replaceWith(Object.assign(old.ownerDocument.createElement("code"), { textContent: old.textContent }));
  }
  const markdown = toMarkdown(markedMainContent(body) ?? guessedMainContent(body), base);
  return markdown && title && !/^# /m.test(markdown.slice(0, 500)) ? `# ${title}\n\n${markdown}` : markdown;
}

/** @type {(html: string) => Element} */
function parse(html) {
  return /** @type {Element} */ (parseHTML(`<html><head></head><body><div>${html}</div></body></html>`)).document;
}

/** @type {(element: Element) => number} */
function sizeOf(element) {
  return element.textContent.replace(/\s+/g, "").length;
}

/** @type {(element: Element, depth?: number) => void} */
function checkDepth(element, depth = 0) {
  if (depth > MAX_DEPTH) throw new Error("nested too deeply");
  for (const child of element.children) checkDepth(child, depth + 1);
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
  if (all(body, "*").length > MAX_SCORED_ELEMENTS) return body;
  const copy = parse(body.innerHTML.replace(/<\/?(html|head|body)\b[^<>]*>/gi, ""));
  const article = new Readability(copy, { keepClasses: true, serializer: (node) => node }).parse()?.content;
  /** @type {(selector: string, share: number) => boolean} */
  const keeps = (selector, share) => all(article, selector).length >= Math.floor(all(body, selector).length * share);
  return article && keeps("pre", 1) && keeps("table", 1) && keeps("h2, h3, h4", 0.8) ? article : body;
}
