// The diff as lanes read it: each line led by its number in the new file, in the whole function that holds it.
import { stripControls } from "../../../../lib/base/text.ts";
import type { ChangedFile } from "../change.ts";
import type { Row } from "../diff.ts";
import { kindOf } from "../file-kind.ts";
import { type Block, changedFunctions } from "./functions.ts";

/** Rows of one file: all of them, or some if the file is too large for one part. */
export interface Section {
  file: ChangedFile;
  rows: Row[];
}

const CONTEXT = 3;

/** Which rows an ordinary diff shows. */
export function nearChanges(rows: Row[]): boolean[] {
  const shown = rows.map(() => false);
  for (const [at, { kind }] of rows.entries())
    if (kind !== " ") shown.fill(true, Math.max(0, at - CONTEXT), at + CONTEXT + 1);
  return shown;
}

/** Both the diff and the search for uses need them. */
const functionsByRows = new WeakMap<Row[], Block[]>();

export function functionsOf({ file, rows }: Section): Block[] {
  if (!["source", "test"].includes(kindOf(file.path))) return [];
  const blocks = functionsByRows.get(rows) ?? changedFunctions(rows);
  functionsByRows.set(rows, blocks);
  return blocks;
}

/**
 * `room` is for the rest of the functions, in characters. Source goes before tests, and short functions before long
 * ones. `cut` counts those that it did not hold.
 */
export function numberedDiff(sections: Section[], room: number): { text: string; cut: number } {
  const views = sections.map((section) => ({ ...section, shown: nearChanges(section.rows) }));
  const wanted = views.flatMap((view) =>
    functionsOf(view).map(({ first, last }) => {
      const hidden = view.rows.slice(first, last + 1).filter((_, at) => !view.shown[first + at]);
      return { view, first, last, size: sizeOf(hidden), isTest: kindOf(view.file.path) === "test" };
    }),
  );
  let [left, cut] = [room, 0];
  for (const { view, first, last, size } of wanted.sort((a, b) => +a.isTest - +b.isTest || a.size - b.size)) {
    if (size > left) cut++;
    else {
      left -= size;
      view.shown.fill(true, first, last + 1);
    }
  }
  return {
    text: views.map((view) => `${heading(view)}\n${numbered(view.rows, view.shown)}`.trimEnd()).join("\n\n"),
    cut,
  };
}

/** In characters, as the rows are shown. */
export function sizeOf(rows: Row[]): number {
  return rows.reduce((sum, { text }) => sum + text.length + 7, 0);
}

function heading({ file, rows }: Section): string {
  const notes = [file.note, rows.length < file.rows.length && "the rest of its change is not in this part"];
  const said = notes.filter(Boolean).join(", ");
  return stripControls(`=== ${file.path}${said && ` (${said})`}`).replaceAll("\n", " ");
}

function numbered(rows: Row[], shown: boolean[]): string {
  const lines: string[] = [];
  let nextLine: number | undefined;
  for (const [at, { kind, line, text }] of rows.entries()) {
    if (!shown[at]) continue;
    if (nextLine !== undefined && line > nextLine) lines.push("...");
    nextLine = kind === "-" ? line : line + 1;
    const number = kind === "-" ? " ".repeat(String(line).length) : line;
    lines.push(`${number} ${kind}${text.replace(/\r$/, "").replaceAll("\0", "␀").toWellFormed()}`);
  }
  return lines.join("\n");
}
