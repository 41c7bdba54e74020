// Styled lines, fitted to the terminal's width and folded behind pi's expand key. The terminal UI loads it at start.
import { stripVTControlCharacters } from "node:util";
import { keyHint, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

/** What pi's editor and footer take of the screen, with the gaps around a message. */
export const PI_ROWS = 7;
/** Measuring text is slow, so a line that will be folded is cut first, this far behind what can show. */
const SPARE_CHARACTERS = 3000;

export interface Line {
  text: string;
  /** What stands before the text, such as a bullet. The text wraps beside it. */
  lead?: string;
  /** What stands before each of its rows, ahead of the lead, such as the bar beside code. */
  bar?: string;
  /** Lays it out, where wrapping would not do. */
  draw?: (width: number) => readonly string[];
  /** It is cut after this many rows. */
  most?: number;
}

/** How many rows can be seen at once above the editor. */
export function screenRows(): number {
  return Math.max(8, (process.stdout.rows || 24) - PI_ROWS);
}

export function rowsOf(lines: Line[], width: number): string[] {
  return lines.flatMap(({ text, lead = "", bar = "", most, draw }) => {
    const indent = visibleWidth(lead);
    const room = Math.max(2, width - indent - visibleWidth(bar));
    const all =
      draw?.(room) ?? wrapTextWithAnsi((most ? startOf(text, most * room) : text).replaceAll("\t", "   "), room);
    const rows = all.slice(0, most);
    if (rows.length < all.length) rows.push(truncateToWidth(`${rows.pop()} ${all[rows.length + 1]}…`, room, "…"));
    return rows.map((row, at) => bar + (at === 0 ? lead : " ".repeat(indent)) + row);
  });
}

/** Colours and links take no columns, so they do not count. */
function startOf(text: string, columns: number): string {
  return text.slice(0, columns + SPARE_CHARACTERS + text.length - stripVTControlCharacters(text).length);
}

export function indented(lines: Line[], by: number): Line[] {
  return lines.map((line) => ({ ...line, bar: " ".repeat(by) + (line.bar ?? "") }));
}

/** Says what is folded, and which key shows it. */
export function foldHint(theme: Theme, what = ""): Line {
  return { text: `${theme.fg("muted", what ? `… ${what} ·` : "…")} ${keyHint("app.tools.expand", "to expand")}` };
}

/** At most `most` rows, and a hint if there are more. It counts rows, since 50 KB on one line would fill many screens. */
export function foldedRows(lines: Line[], most: number, width: number, theme: Theme): string[] {
  const first = lines.slice(0, most + 1).map((line) => ({ ...line, most: most + 1 }));
  const rows = rowsOf(first, width);
  return rows.length > most ? [...rows.slice(0, most), ...rowsOf([foldHint(theme)], width)] : rows;
}

/** A component that draws again only when the terminal's size changes. No row is too wide, which would crash pi. */
export function drawing(draw: (width: number) => string[], padding = 0): Component {
  let drawn: { size: string; rows: string[] } | undefined;
  return {
    invalidate() {
      drawn = undefined;
    },
    render(width) {
      const size = `${width}x${screenRows()}`;
      if (drawn?.size !== size) {
        const rows = draw(Math.max(1, width - 2 * padding)).map((row) => " ".repeat(padding) + row);
        drawn = { size, rows: rows.map((row) => (visibleWidth(row) > width ? truncateToWidth(row, width, "") : row)) };
      }
      return drawn.rows;
    },
  };
}
