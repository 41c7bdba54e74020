// Plain elements for what a page builds from roles, controls and embedded parts.
import { all, create, rename, unwrap } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const ROLES = new Map([
  ["table", "table"],
  ["grid", "table"],
  ["row", "tr"],
  ["columnheader", "th"],
  ["rowheader", "th"],
  ["cell", "td"],
  ["gridcell", "td"],
  ["list", "ul"],
  ["listitem", "li"],
]);
const MAX_OPTIONS = 30;
const VALUES = "input[value]:is(:not([type]), [type=text i], [type=number i], [type=url i])";

/** @type {(body: Element) => void} */
export function simplifyWidgets(body) {
  for (const element of all(body, "[role]")) {
    const name = nameForRole(element);
    if (name && element.localName === "a") moveLinkInside(element, name === "tr" ? element.firstElementChild : element);
    if (name) rename(element, name);
  }
  for (const element of all(body, "select, input, iframe, frame, video, audio, [datetime], [data-cfemail]")) {
    const name = element.localName;
    if (name === "select") element.replaceWith(element.firstElementChild ? ` [${optionsOf(element)}] ` : "");
    else if (name === "input") {
      if (element.matches(VALUES)) element.replaceWith(create(element, "code", element.getAttribute("value")));
    } else if (/^(i?frame|video|audio)$/.test(name)) linkTo(element);
    else if (element.hasAttribute("data-cfemail"))
      element.replaceWith(unscrambled(element.getAttribute("data-cfemail")));
    else if (!/^(del|ins)$/.test(name) && !element.textContent.trim())
      element.textContent = element.getAttribute("datetime");
  }
}

/** @type {(element: Element) => string | undefined} */
function nameForRole(element) {
  const role = element.getAttribute("role");
  if (role === "heading" && /^(div|span|p)$/.test(element.localName)) {
    return `h${/^[1-6]$/.exec(element.getAttribute("aria-level"))?.[0] ?? 2}`;
  }
  const name = ROLES.get(role);
  if (!name || /^(table|tr|th|td|img)$/.test(element.localName)) return undefined;
  if (/^(table|ul|li)$/.test(name)) return /^(ul|ol|li|a)$/.test(element.localName) ? undefined : name;
  // A real cell may hold an element with the role of a cell, which makes no further column.
  return element.closest("table, tr, th, td")?.localName === (name === "tr" ? "table" : "tr") ? name : undefined;
}

/**
 * A row or a cell may itself be a link, and Markdown has links only inside a cell.
 * @type {(link: Element, cell: Element | null) => void}
 */
function moveLinkInside(link, cell) {
  if (!cell || !link.hasAttribute("href")) return;
  const inner = create(link, "a");
  inner.setAttribute("href", link.getAttribute("href"));
  for (const child of [...cell.childNodes]) inner.append(child);
  cell.append(inner);
}

/**
 * Tabs and folded answers are content, though they start hidden. A tab's name goes with its panel, since the panels
 * mostly say the same thing for different systems.
 * @type {(body: Element) => void}
 */
export function openPanels(body) {
  const ids = new Map(all(body, "[id]").map((it) => [it.id, it]));
  const questions = all(body, "[aria-controls]:not([aria-haspopup])");
  const folded = questions.filter((it) => it.parentElement.closest("h2, h3, h4, h5, h6, dt"));
  const answers = folded.flatMap((it) => ids.get(it.getAttribute("aria-controls")) ?? []);
  // A banner is a region too, but its label is its own heading, and no control that unfolds it.
  const regions = all(body, "[role=region][aria-labelledby]").filter((it) => {
    const label = ids.get(it.getAttribute("aria-labelledby"));
    return label && !it.contains(label);
  });
  for (const panel of [...answers, ...regions, ...all(body, "[role=tabpanel]")]) {
    panel.removeAttribute("hidden");
    panel.removeAttribute("style");
  }
  const sets = Map.groupBy(
    all(body, "[role=tabpanel], .tabbed-block, .vp-code-group .blocks > div"),
    (panel) => panel.parentElement,
  );
  for (const [holder, panels] of sets) {
    const list = panels[0].previousElementSibling ?? holder.previousElementSibling;
    const row = list ? all(list, "[role=tab], .tabbed-labels > label, .tabs > label") : [];
    for (const [at, panel] of panels.entries()) {
      const id = panel.getAttribute("aria-labelledby");
      const tab = ids.get(id) ?? (row.length === panels.length && row[at]);
      // A tab names one panel, so its text is read once.
      ids.delete(id);
      const name = tab?.matches?.("[role=tab], label") && tab.isConnected && tab.textContent.trim();
      if (!name) continue;
      const isEmpty = !panel.textContent.trim() && !panel.querySelector("img, iframe, video");
      panel.prepend(create(panel, "p", `[Tab: ${name}${isEmpty ? ", which only a script fills" : ""}]`));
      ids.get(tab.getAttribute("for"))?.remove();
      tab.remove();
    }
  }
}

/** @type {(select: Element) => string} */
function optionsOf(select) {
  const options = all(select, "option");
  const isChosen = (/** @type {Element} */ it) => it.hasAttribute("selected");
  const shown = options.filter((it, at) => at < MAX_OPTIONS || isChosen(it));
  const names = shown.map((it) => it.textContent.trim() + (isChosen(it) ? " (selected)" : ""));
  return [...names, ...(shown.length < options.length ? [`${options.length - shown.length} more`] : [])].join("; ");
}

/** @type {(embed: Element) => void} */
function linkTo(embed) {
  const source = embed.getAttribute("src") ?? embed.querySelector("source")?.getAttribute("src");
  // A frame with no size counts visits.
  if (source && !/^[01]$/.test(embed.getAttribute("width"))) {
    const link = create(embed, "a", `Embedded: ${embed.getAttribute("title") || embed.localName}`);
    link.setAttribute("href", source);
    embed.before(" ", link, " ");
  }
  // The parser puts what follows a <frame> inside it.
  if (embed.nodeName === "FRAME") unwrap(embed);
  else embed.remove();
}

/**
 * Cloudflare hides whatever looks like an address, `react@18.2` too. The first byte is the key to the others.
 * @type {(hex: string) => string}
 */
function unscrambled(hex) {
  const [key = 0, ...bytes] = Buffer.from(hex, "hex");
  return Buffer.from(bytes.map((byte) => byte ^ key)).toString();
}
