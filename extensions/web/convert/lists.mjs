// The number or letter that a browser shows before each item of an ordered list.
import { all } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

/**
 * Sets `data-marker` on the items.
 * @type {(body: Element) => void}
 */
export function numberLists(body) {
  // Editors put a sublist beside its item, and a browser indents it all the same.
  // The selector `li + ul` would read all the siblings for each list.
  for (const list of all(body, "ul, ol")) {
    if (list.previousElementSibling?.localName === "li") list.previousElementSibling.append(list);
  }
  for (const [list, items] of Map.groupBy(all(body, "ol li"), (item) => item.closest("ol, ul, menu"))) {
    if (list.nodeName !== "OL") continue;
    const step = list.hasAttribute("reversed") ? -1 : 1;
    const type = typeOf(list);
    let number = integer(list, "start") ?? (step < 0 ? items.length : 1);
    for (const item of items) {
      number = integer(item, "value") ?? number;
      const marker = number < 1 ? number : /a/i.test(type) ? letters(number) : /i/i.test(type) ? roman(number) : number;
      item.setAttribute("data-marker", /[AI]/.test(type) ? `${marker}.`.toUpperCase() : `${marker}.`);
      number += step;
    }
  }
}

/** @type {(list: Element) => string} */
function typeOf(list) {
  const [, size, kind] = /(lower|upper)-(alpha|latin|roman)/.exec(list.getAttribute("style") ?? "") ?? [];
  if (!kind) return /^[aAiI]$/.exec(list.getAttribute("type") ?? "")?.[0] ?? "1";
  const letter = kind === "roman" ? "i" : "a";
  return size === "upper" ? letter.toUpperCase() : letter;
}

/** @type {(element: Element, name: string) => number | undefined} */
function integer(element, name) {
  const value = Number.parseInt(element.getAttribute(name), 10);
  return Number.isSafeInteger(value) ? value : undefined;
}

/** @type {(number: number) => string} */
function letters(number) {
  return number < 1 ? "" : letters(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));
}

/** @type {(number: number) => string} */
function roman(number) {
  if (number > 3999) return `${number}`;
  const largest = Object.entries(ROMAN).find(([, value]) => value <= number);
  return largest ? largest[0] + roman(number - largest[1]) : "";
}
