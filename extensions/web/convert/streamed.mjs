// Puts the parts of a page where a browser would. React and Solid send late parts hidden, to be moved by a script.
import { all, checkNesting, MAX_DEPTH, tooDeep, unwrap } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const INSTRUCTION = /\$R([CRS])\(\s*["']([^"']{1,200})["']\s*,\s*["']([^"']{1,200})["']/g;
const SEGMENT = /^(.*)S:([\da-f]+)$/;

/**
 * A part that has no place stays hidden, and so does whatever is hidden inside a part.
 * @type {(body: Element) => void}
 */
export function placeStreamedParts(body) {
  const places = new Map(all(body, "template[id]").map((it) => [it.id, it]));
  /** @type {Map<string | undefined, string | undefined>} */
  const told = new Map();
  for (const script of all(body, "script")) {
    for (const [, kind, a, b] of script.textContent.matchAll(INSTRUCTION)) {
      if (kind === "S") told.set(a, b);
      else told.set(b, a);
    }
  }
  for (const part of all(body, '[id*="S:"]')) {
    const ids = [told.get(part.id), ...["$1B:$2", "$1P:$2"].map((form) => part.id.replace(SEGMENT, form))];
    const place = ids.map((id) => places.get(id)).find(Boolean);
    if (!place || liesIn(place, part)) continue;
    places.delete(place.id);
    if (!/P:[\da-f]+$/.test(place.id)) for (const node of fallbackAfter(place)) node.remove();
    unwrap(part, place);
    part.remove();
  }
  for (const [id, part] of places) {
    const place = places.get(`pl-${id}`);
    if (!place || liesIn(place, part)) continue;
    for (const node of fallbackAfter(place)) node.remove();
    unwrap(part, place);
    part.remove();
  }
}

/**
 * A component's children show in the slots of its shadow root. Those without a slot stay after it.
 * @type {(body: Element) => void}
 */
export function fillShadowRoots(body) {
  // A selector would not look inside a template, where the roots of inner components lie.
  const shadows = [...body.getElementsByTagName("template")].filter((it) => it.hasAttribute("shadowrootmode"));
  if (shadows.length > 0) checkNesting(body);
  // A component has one root, which is its first.
  for (const [shadow] of [...Map.groupBy(shadows, (it) => it.parentNode).values()].reverse()) {
    const children = [...shadow.parentNode.childNodes].filter((it) => it !== shadow);
    const given = Map.groupBy(children, (child) => child.getAttribute?.("slot") ?? "");
    for (const slot of all(shadow, "slot:not([data-filled])")) {
      const name = slot.getAttribute("name") ?? "";
      const nodes = given.get(name) ?? [];
      given.delete(name);
      slot.setAttribute("data-filled", "");
      if (!nodes.some((it) => it.tagName || it.textContent.trim())) continue;
      slot.replaceChildren();
      for (const node of nodes) slot.append(node);
    }
    unwrap(shadow);
  }
}

/** @type {(node: Element, holder: Element) => boolean} */
function liesIn(node, holder) {
  for (let at = node, depth = 0; at; at = at.parentNode) {
    if (at === holder) return true;
    if (++depth > MAX_DEPTH) throw tooDeep();
  }
  return false;
}

/**
 * What shows until the part comes. Comments mark where a boundary starts and ends, and boundaries nest.
 * @type {(place: Element) => Element[]}
 */
function fallbackAfter(place) {
  const nodes = [];
  let open = 1;
  for (let node = place.nextSibling; node; node = node.nextSibling) {
    const mark = node.nodeName === "#comment" ? node.data : "";
    if (mark === place.id) return nodes;
    if (/^\$[?!~]?$/.test(mark)) open++;
    if (mark === "/$" && --open === 0) return nodes;
    if (open === 1 && node.nodeName === "TEMPLATE" && /B:[\da-f]+$|^pl-/.test(node.id)) break;
    nodes.push(node);
  }
  return [];
}
