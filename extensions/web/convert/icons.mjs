// Words for what a page shows without text: icons, checkboxes and gauges.
import { all, create } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const ICON_NAME =
  /(?:^|[\s#])(?:fa|bi|lucide|octicon|mdi|glyphicon|icon|feather|ti|ri)-(?!(?:solid|regular|light|fw|lg|sm|xs|\dx)\b)([a-z][\w-]*)/;
const YES_OR_NO = /(?:^|-)(?:check|tick|x(?!-tw)|xmark|times|close|cross|minus|ban)(?:-|$)/;
const DRAWN_TEXT = ":is(text, foreignObject):not(defs *, symbol *)";
/** Icon fonts draw the private use area. */
const TEXT = /[^\s\u200b\p{Co}]/u;

/** @type {(body: Element) => void} */
export function nameIcons(body) {
  for (const box of all(body, "input[type=checkbox i], input[type=radio i], [role=checkbox], [role=switch]")) {
    // Themes build their menus and tabs from inputs that nobody sees.
    if (!box.closest("li, td, th, label, p") && /toggle|^__/.test(`${box.id} ${box.className}`)) continue;
    const isOn = box.hasAttribute("checked") || box.getAttribute("aria-checked") === "true";
    box.before(create(box, "span", isOn ? " [x] " : " [ ] "));
    if (box.nodeName === "INPUT") box.remove();
  }
  for (const gauge of all(body, "progress[value], meter[value]")) {
    const share = `${gauge.getAttribute("value")} of ${gauge.getAttribute("max") ?? 1}`;
    if (!TEXT.test(gauge.textContent)) gauge.replaceWith(create(gauge, "span", ` ${share} `));
  }
  const ids = new Map(all(body, "[id]").map((it) => [it.id, it]));
  visit(body, ids);
  // In a plan's list of features, only the icon says whether one is included.
  for (const icon of all(body, "li i, li svg")) {
    const name = nameOf(icon) ?? "";
    if (YES_OR_NO.test(name) && !icon.closest("a, button")) icon.before(` (${name} icon) `);
  }
  for (const drawing of all(body, "svg")) {
    const words = all(drawing, DRAWN_TEXT).map((it) => it.textContent.trim());
    if (words.some(Boolean)) drawing.before(` [Drawing: ${words.filter(Boolean).join("; ")}] `);
    drawing.remove();
  }
}

/**
 * Labels the innermost parts first, and says whether the element now shows anything.
 * @type {(element: Element, ids: Map<string, Element>) => boolean}
 */
function visit(element, ids) {
  const name = element.localName.toLowerCase();
  if (/^(script|style|template)$/.test(name)) return false;
  if (name === "img") {
    if (!element.getAttribute("alt")) element.setAttribute("alt", labelOf(element, ids));
    return true;
  }
  // The labels of a control or a heading's anchor say what a click does.
  const isCell = name === "td" || name === "th";
  const isControl = /^(button|input|pre)$/.test(name) || element.getAttribute("href")?.startsWith("#");
  if (isControl && !element.closest("td")) return true;
  let shows = false;
  for (const child of name === "svg" ? [] : [...element.childNodes]) {
    if (child.nodeName === "#text" ? TEXT.test(child.data) : child.tagName && visit(child, ids)) shows = true;
  }
  if (shows) {
    const label = element.getAttribute("aria-label") ?? element.getAttribute("title");
    if (label && isSign(element)) element.append(` (${label})`);
    return true;
  }
  const own = element.getAttribute("aria-hidden") === "true" ? "" : labelOf(element, ids);
  if (name === "svg" && !own && element.querySelector(DRAWN_TEXT)) return true;
  const label = own || (isCell ? hintIn(element, ids) : "");
  const beside = isCell ? [] : [element.previousElementSibling, element.nextElementSibling, element.nextSibling];
  if (!label || beside.some((it) => it?.textContent.trim() === label)) return false;
  const words = create(element, "span", ` ${label} `);
  if (/^(svg|i|em|b)$/.test(name)) element.replaceWith(words);
  else element.replaceChildren(words);
  return true;
}

/**
 * A cell's tick or dash, or the word that an icon font draws as a picture.
 * @type {(element: Element) => boolean}
 */
function isSign(element) {
  if (/material-(icons|symbols)/.test(element.className)) return true;
  const text = element.textContent.replace(/\s+/g, "");
  // A rating has five stars whatever it is, and only their colours differ.
  return /^[★☆⭐]{1,10}$/u.test(text) || (/^[^\p{L}\d]{1,4}$/u.test(text) && element.closest("td") !== null);
}

/** @type {(element: Element, ids: Map<string, Element>) => string} */
function labelOf(element, ids) {
  const named = element.getAttribute("aria-labelledby")?.split(/\s+/, 5) ?? [];
  const labels = [
    named.map((/** @type {string} */ id) => ids.get(id)?.textContent.slice(0, 200) ?? "").join(" "),
    ...["aria-label", "title", "alt", "data-tooltip"].map((name) => element.getAttribute(name)),
    element.localName.toLowerCase() === "svg" ? element.querySelector("title")?.textContent : "",
  ];
  return labels.find((label) => label?.trim())?.trim() ?? "";
}

/**
 * An empty cell would read as "no", so there a decorative icon counts too, by its label or its name.
 * @type {(cell: Element, ids: Map<string, Element>) => string}
 */
function hintIn(cell, ids) {
  const parts = all(cell, "*");
  const name = parts.map(nameOf).find(Boolean) ?? (cell.querySelector("svg") && "unlabelled");
  return parts.map((it) => labelOf(it, ids)).find(Boolean) ?? (name ? `(${name} icon)` : "");
}

/** @type {(icon: Element) => string | undefined} */
function nameOf(icon) {
  const hints = ["class", "href", "xlink:href"].map((name) => icon.getAttribute(name) ?? "");
  return icon.getAttribute("data-icon") ?? ICON_NAME.exec(hints.join(" "))?.[1];
}
