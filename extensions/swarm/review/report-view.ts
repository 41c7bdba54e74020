// A review's report, or that of its proofs, on the screen.
import { type Component, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { count, oneLine, stripControls } from "../../../lib/base/text.ts";
import { coloured, linesOf, linked, type Pen, partsOf, spans } from "../../../lib/ui/markup.ts";
import { drawing, foldHint, indented, type Line, rowsOf, screenRows } from "../../../lib/ui/rows.ts";
import type { Entry, Note, Sections } from "./section-types.ts";

/** How much of each finding is shown. The screen gets the first of these that fits. */
const DETAILS = ["all", "excerpt", "line", "tight", "brief", "place", "title"] as const;
type Detail = (typeof DETAILS)[number];

export function drawReview(report: Sections, pen: Pen, expanded: boolean, padding: number): Component {
  return drawing((width) => {
    const all = report.entries.length;
    if (expanded) return rowsOf(layOut(report, pen, "all", all, false), width);
    let rows: string[] = [];
    for (const detail of DETAILS.slice(report.of === "proofs" ? 0 : 1)) {
      rows = rowsOf(layOut(report, pen, detail, all, true), width);
      if (rows.length <= screenRows()) return rows;
    }
    const fitting = Math.max(3, all - (rows.length - screenRows()));
    return rowsOf(layOut(report, pen, "title", fitting, true), width);
  }, padding);
}

function layOut(report: Sections, pen: Pen, detail: Detail, shown: number, folded: boolean): Line[] {
  const { theme } = pen;
  const { headline, tone, about, entries, unlisted, notes, next } = report;
  const gap = { text: "" };
  const isTight = DETAILS.indexOf(detail) >= DETAILS.indexOf("tight");
  const cut = (lines: Line[], most: number): Line[] => (folded ? lines.map((line) => ({ ...line, most })) : lines);
  const dimmed = (lines: Line[]): Line[] => lines.map((line) => ({ ...line, text: theme.fg("muted", line.text) }));
  const said = notes.filter(({ kind }) => kind === "notice" || kind === "fixed" || (kind === "routine" && !folded));
  const kept = detail === "title" ? said.filter(({ kind }) => kind !== "fixed").slice(0, 3) : said;
  const noteLines = (some: Note[]): Line[] => some.flatMap(({ text }) => markdown(text, pen));
  const hidden = entries.length - shown + unlisted;
  const left = [
    hidden > 0 && count(hidden, "more finding"),
    kept.length < said.length && count(said.length - kept.length, "more note"),
  ].filter(Boolean);
  const digits = Math.max(0, ...entries.map(({ number }) => `${number}`.length));
  const letters = Math.max(0, ...entries.map(({ severity }) => severity.length));
  const widthOf = (cell: typeof titleOf): number =>
    Math.max(0, ...entries.slice(0, shown).map((entry) => visibleWidth(cell(entry, pen))));
  const widest = { title: widthOf(titleOf), facts: widthOf(shortFacts) };
  const findings = entries.slice(0, shown).flatMap((entry) => {
    const number = theme.bold(`${String(entry.number).padStart(digits)}. `);
    const lead = `${number}${coloured(entry.severity, theme)}${" ".repeat(isTight ? letters - entry.severity.length + 2 : 2)}`;
    const title = titleOf(entry, pen);
    if (detail === "title") {
      return [{ lead, text: title, draw: (width: number) => [oneRow(title, shortFacts(entry, pen), widest, width)] }];
    }
    const below = indented(entryLines(entry, pen, detail), digits + 2);
    return [...cut([{ lead, text: theme.bold(title) }], 2), ...below, ...(isTight ? [] : [gap])];
  });
  return [
    ...cut([{ text: theme.bold(theme.fg(tone, stripControls(headline))) }], 2),
    ...cut(dimmed(about ? markdown(about, pen) : []), 1),
    gap,
    ...findings,
    ...(isTight && findings.length > 0 ? [gap] : []),
    ...cut(noteLines(kept), isTight ? 1 : 3),
    ...noteLines(notes.filter(({ kind }) => kind === "outcome")),
    ...cut(dimmed(noteLines(notes.filter(({ kind }) => kind === "spend"))), 1),
    ...(!folded && unlisted > 0 ? [{ text: `${count(unlisted, "more finding")} in the saved report.` }] : []),
    ...(folded && detail !== "all" ? [foldHint(theme, left.join(", ") || "evidence, and what was read")] : []),
    ...(next ? [{ lead: theme.bold("Next: "), text: spans(stripControls(next), pen) }] : []),
  ];
}

function markdown(text: string, pen: Pen): Line[] {
  return linesOf(partsOf(text), pen);
}

function titleOf({ title }: Entry, pen: Pen): string {
  return spans(oneLine(title, 500), pen);
}

/** `name` is all of the file's path, or its end. */
function placeOf({ file, line }: Entry, name: string, { theme, root }: Pen): string {
  return linked(theme.fg("mdCode", `${name}:${line}`), `${file}:${line}`, root);
}

/** The place without its folders, and how certain the finding is unless it is simply confirmed. */
function shortFacts(entry: Entry, pen: Pen): string {
  const place = placeOf(entry, oneLine(entry.file.split("/").at(-1) ?? "", 26), pen);
  return entry.certainty === "confirmed" ? place : `${place}${pen.theme.fg("muted", ` · ${entry.certainty}`)}`;
}

/** The title gives way to the facts, unless that would leave little of it. */
function oneRow(title: string, facts: string, widest: { title: number; facts: number }, width: number): string {
  const room = width - widest.facts - 2;
  if (room < Math.min(widest.title, width / 2)) return truncateToWidth(title, width, "…");
  return `${truncateToWidth(title, Math.min(room, widest.title), "…", true)}  ${facts}`;
}

function entryLines(entry: Entry, pen: Pen, detail: Detail): Line[] {
  const { theme } = pen;
  const { file, certainty, status, quote, body } = entry;
  const facts = spans(stripControls(` · ${certainty}${status ? ` · ${status}` : ""}`), pen);
  const lines: Line[] = [{ text: placeOf(entry, oneLine(file, 500), pen) + theme.fg("muted", facts) }];
  if (detail === "place") return lines;
  for (const { number, code } of quote) {
    const isOwn = number === entry.line;
    if (detail !== "all" && detail !== "excerpt" && !isOwn) continue;
    const digits = String(number).padStart(String(quote.at(-1)?.number).length);
    const lead = `${isOwn ? theme.fg("accent", ">") : " "} ${theme.fg("dim", `${digits} │ `)}`;
    const text = theme.fg(isOwn ? "text" : "dim", stripControls(code));
    lines.push({ lead, text, most: detail === "all" ? undefined : 1 });
  }
  if (detail === "all") return [...lines, ...body.flatMap((text) => markdown(text, pen))];
  const most = detail === "excerpt" ? 4 : detail === "brief" && lines.length > 1 ? 1 : 2;
  const shortened = (line: Line): Line => ({ ...line, draw: (width) => firstRows(line.text, most, width) });
  return [
    ...lines,
    ...body
      .slice(0, 1)
      .flatMap((text) => markdown(text, pen))
      .map(shortened),
  ];
}

/** Text that is too long ends with a sentence, if that keeps half of what fits, and else with a word. */
function firstRows(text: string, most: number, width: number): string[] {
  const rows = rowsOf([{ text }], width);
  if (rows.length <= most) return rows;
  const [last = ""] = rowsOf([{ text: rows[most - 1] ?? "" }], width - 2);
  const sentences = /^.*[.!?](?= |$)/.exec(last)?.[0];
  const keepsHalf = sentences && (most > 1 || visibleWidth(sentences) >= width / 2);
  return [...rows.slice(0, most - 1), `${keepsHalf ? sentences : last} …`];
}
