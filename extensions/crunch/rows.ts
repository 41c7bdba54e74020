// Rows of a diff in plain dialogs.
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { count, stripControls } from "../../lib/base/text.ts";
import { type DialogSize, escapeControls } from "../../lib/ui/pages.ts";
import { isChanged } from "./hunks.ts";
import { MAX_PICK } from "./prompt.ts";

export function pickLabel(shown: number, all: number): string {
  return `Summary model's pick: ${shown} of ${count(all, "row")}, ${all - shown} left out`;
}

/** As many rows as there is room for, then the notes. Notes come first when room is short. */
export function fitToDialog(
  rows: string[],
  picks: number[] | undefined,
  notes: string[],
  { columns, lines }: DialogSize,
): { text: string; isWhole: boolean } {
  const wrapped = (text: string): string[] => wrapTextWithAnsi(text, columns);
  const noteLines = notes.flatMap(wrapped);
  if (noteLines.length > lines) {
    return { text: `${noteLines.slice(0, Math.max(1, lines - 1)).join("\n")}\n…`, isWhole: false };
  }
  const left = lines - noteLines.length;
  const cut = (row = ""): string =>
    stripControls(truncateToWidth(escapeControls(row.slice(0, columns * 2)), columns, "…"));
  if (rows.length <= Math.min(left, MAX_PICK)) {
    const isWhole = rows.every((row) => row.length <= columns && visibleWidth(escapeControls(row)) <= columns);
    return { text: [...rows.map(cut), ...notes].join("\n"), isWhole };
  }
  const label = picks ? `(${pickLabel(picks.length, rows.length)})` : "";
  if (picks && picks.length + wrapped(label).length <= left) {
    return { text: [...picks.map((index) => cut(rows[index])), label, ...notes].join("\n"), isWhole: false };
  }
  const changed = rows.filter(isChanged);
  const shown = (changed.length > 0 ? changed : rows).slice(0, Math.max(0, Math.min(left - 1, MAX_PICK)));
  const excerpt = shown.length > 0 ? [...shown.map(cut), `(${count(rows.length - shown.length, "row")} left out)`] : [];
  return { text: [...excerpt, ...notes].join("\n"), isWhole: false };
}
