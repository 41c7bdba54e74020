// A web page as Markdown: the steps, in their order.
import { flattenCode } from "./code.mjs";
import { nameIcons } from "./icons.mjs";
import { lookOf, restoreGaps } from "./layout.mjs";
import { numberLists } from "./lists.mjs";
import { mainContent, removeFrameAndHidden } from "./main-content.mjs";
import { toMarkdown } from "./markdown.mjs";
import { writeFormulas } from "./math.mjs";
import { fillShadowRoots, placeStreamedParts } from "./streamed.mjs";
import { all, checkNesting, create, parse, unwrap } from "./tree.mjs";
import { openPanels, simplifyWidgets } from "./widgets.mjs";

/** @import { Element } from "./tree.mjs" */

const COPY = /^copy(?!right|ing)\S*(?:\s+\S+){0,2}$/i;
/** A class with a condition, such as `hover:line-through`, does not count. */
const STRUCK =
  /(?:^|\s)(?:(?!not?-)[\w-]*(?:line-through|strike-?through)|strike|(?:old|was)[-_]price|price[-_]+(?:old|was))(?:\s|$)|decoration(?:-line)?:[^;]{0,60}line-through/;

/**
 * @param {string} html
 * @param {string} url
 * @returns {string} Empty when the page shows no text.
 */
export function pageMarkdown(html, url) {
  const { body } = parse(html.replace(/<!doctype[^<>]*>/i, "").replace(/\r\n?/g, "\n"));
  placeStreamedParts(body);
  fillShadowRoots(body);
  checkNesting(body);
  writeFormulas(body);
  const title = body.querySelector("title:not(svg title)")?.textContent.replace(/\s+/g, " ").trim();
  const base = URL.parse(body.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
  openPanels(body);
  removeFrameAndHidden(body);
  simplifyWidgets(body);
  for (const button of all(body, "button")) if (COPY.test(button.textContent.trim())) button.remove();
  flattenCode(body);
  nameIcons(body);
  numberLists(body);
  restoreGaps(body);
  for (const element of all(body, "del, s, strike, [class], [style]")) if (isStruck(element)) markStruck(element);
  for (const span of all(body, 'span[style*="vertical-align"]')) markShifted(span);
  for (const old of all(body, "tt")) old.replaceWith(create(old, "code", old.textContent));
  // Markdown has no link inside code, so one that is all of it goes round it.
  for (const link of all(body, "code > a")) {
    if (link.previousSibling || link.nextSibling) continue;
    link.replaceChildren(create(link, "code", link.textContent));
    unwrap(link.parentElement);
  }
  const markdown = toMarkdown(mainContent(body, title), base);
  return markdown && title && !/^# /m.test(markdown.slice(0, 500)) ? `# ${title}\n\n${markdown}` : markdown;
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

/** @type {(element: Element) => boolean} */
function isStruck(element) {
  const isMarked = /^(del|s|strike)$/.test(element.localName) || element.getAttribute("data-a-strike") === "true";
  return isMarked || STRUCK.test(lookOf(element));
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
