// A table as a Markdown grid.
import { all, create } from "./tree.mjs";

/** @import { Element } from "./tree.mjs" */

const MAX_COLSPAN = 50;
const MAX_SPANNED = 200_000;
/** A longer text is pointed to, and not repeated. */
const MAX_REPEATED = 80;

/**
 * Sets `data-grid` on the tables that fit one. A Markdown cell is one line, so a table that lays out code or a whole
 * page becomes plain blocks, and there each cell is told its column.
 * @type {(root: Element) => void}
 */
export function prepareTables(root) {
  for (const foot of all(root, "table > tfoot")) foot.parentElement.append(foot);
  for (const table of all(root, "table")) {
    const [head, ...rows] = table.querySelector("table") ? [] : all(table, "tr").map((row) => all(row, "td, th"));
    if (!head) continue;
    const hasHead = head.length > 1 && head.slice(1).every((it) => it.nodeName === "TH" || it.closest("thead"));
    if (!table.querySelector(hasHead ? "pre" : "pre, h1, h2, h3")) table.setAttribute("data-grid", "");
    else if (hasHead && rows.length > 0 && rows.every((cells) => cells.length === head.length)) {
      const names = head.map((cell) => cell.textContent.trim().slice(0, MAX_REPEATED));
      for (const cells of rows) {
        for (const [at, cell] of cells.entries()) if (names[at]) cell.prepend(create(cell, "span", `${names[at]}: `));
      }
      for (const cell of head) if (cell.textContent.trim().length <= MAX_REPEATED) cell.remove();
    }
  }
}

/**
 * A cell that spans is repeated in each place that it covers, since an empty place would read as "none".
 * @param {Element} table
 * @param {Map<Element, string>} texts The Markdown of each cell.
 * @param {{ spanned: number }} page The count for all the tables of the page.
 * @returns {string}
 */
export function gridOf(table, texts, page) {
  const rows = all(table, "tr");
  /** @type {string[][]} */
  const grid = rows.map(() => []);
  for (const [top, row] of rows.entries()) {
    const cells = all(row, "td, th");
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left] !== undefined) left++;
      const text = texts.get(cell) ?? "";
      const across = Math.min(Math.max(Number.parseInt(cell.getAttribute("colspan"), 10) || 1, 1), MAX_COLSPAN);
      const asked = Number.parseInt(cell.getAttribute("rowspan"), 10);
      const down = asked === 0 ? rows.length : Math.max(asked || 1, 1);
      // A cell that has a row to itself is a heading or a note.
      const isAlone = cells.length === 1 && left === 0;
      for (let y = top; y < top + down && rows[y]?.parentNode === row.parentNode; y++) {
        const line = grid[y] ?? [];
        page.spanned += y === top ? across - 1 : across + Math.max(left - line.length, 0);
        if (page.spanned > MAX_SPANNED) throw new Error(`its tables' spans cover more than ${MAX_SPANNED} cells`);
        const repeated = text.length <= MAX_REPEATED ? text : y > top ? "(as above)" : "(as on the left)";
        for (let x = 0; x < across; x++) line[left + x] = x > 0 && isAlone ? "" : x > 0 || y > top ? repeated : text;
      }
      left += across;
    }
  }
  const [head, ...body] = grid.filter((line) => line.length > 0);
  if (!head) return "";
  head.length = body.reduce((most, line) => Math.max(most, line.length), head.length);
  const lines = [head, Array.from(head, () => "---"), ...body];
  return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
}
