// A review's report on the screen. It is drawn from the text of report-text.ts, which is all that a stored session has.
// A lane's words never start a paragraph of that text, so they cannot pass for a finding or for a line of ours.
import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { count, oneLine } from "../../../lib/base/text.ts";
import { coloured, linesOf, linked, type Part, type Pen, partsOf, SEVERITY, spans } from "../../../lib/ui/markup.ts";
import { drawing, foldHint, indented, type Line, rowsOf, screenRows } from "../../../lib/ui/rows.ts";

const HEADLINE = /^## (Review|Partial review|Proofs)\b/;
const IN_FULL = new RegExp(`^\\*\\*(\\d+)\\. \\[(${SEVERITY})\\] (.*)\\*\\*$`);
const IN_ONE_LINE = new RegExp(`^(?:- )?\\*\\*(\\d+)\\.\\*\\* \\[(${SEVERITY})\\] (.*) · (\`.*:\\d+ ?\`+ · .*)$`);
/** Lines that are true of most reviews, and so are folded. Any other line may be a warning, and stays. */
const ROUTINE = /^(- (Refuted:|Read:|Ran:|Not read \(|Not given to|Angles not)|Saved: )/;
/** The reports in older sessions give the verdict above a group of findings. */
const VERDICT_HEADING = /^### [A-Z][a-z ]+$/;
const UNLISTED = /^- (\d+) more are in the saved report/;
const SPEND = /^[\d,]+ tokens?\b.* · /;

interface Entry {
  number: string;
  severity: string;
  title: string;
  /** Its place, and how certain it is. */
  facts: string;
  quote: string[];
  /** The scenario comes first, and then the judge and the proof. */
  body: Part[];
}

interface Sections {
  headline: string;
  about: Part[];
  entries: Entry[];
  notes: Part[];
  next?: string;
}

/** How much of each finding is shown. The screen gets the first of these that fits. */
const DETAILS = ["all", "excerpt", "line", "tight", "brief", "place", "title"] as const;
type Detail = (typeof DETAILS)[number];

/** Nothing, if the text is not that of a review or of proofs. */
export function drawReview(text: string, pen: Pen, expanded: boolean, padding: number): Component | undefined {
  if (!HEADLINE.test(text)) return undefined;
  return drawing((width) => {
    const report = sectionsOf(text);
    const all = report.entries.length;
    if (expanded) return rowsOf(layOut(report, pen, "all", all, false), width);
    let rows: string[] = [];
    for (const detail of DETAILS.slice(report.headline.startsWith("Proofs") ? 0 : 1)) {
      rows = rowsOf(layOut(report, pen, detail, all, true), width);
      if (rows.length <= screenRows()) return rows;
    }
    const fitting = Math.max(3, all - (rows.length - screenRows()));
    return rowsOf(layOut(report, pen, "title", fitting, true), width);
  }, padding);
}

function sectionsOf(text: string): Sections {
  const paragraphs: Part[][] = [[]];
  for (const part of partsOf(text)) {
    if (part.kind === "prose" && part.text === "") paragraphs.push([]);
    else paragraphs.at(-1)?.push(part);
  }
  const report: Sections = { headline: paragraphs[0]?.[0]?.text.slice(3) ?? "", about: [], entries: [], notes: [] };
  let verdict = "";
  for (const [at, paragraph] of paragraphs.slice(1).entries()) {
    const [{ text: first = "" } = {}, facts, ...rest] = paragraph;
    const [, number, severity = "", title = ""] = IN_FULL.exec(first) ?? [];
    if (number) {
      const quote = rest[0]?.kind === "code" ? (rest.shift()?.text.split("\n") ?? []) : [];
      report.entries.push({ number, severity, title, facts: `${facts?.text}${verdict}`, quote, body: rest });
    } else if (IN_ONE_LINE.test(first)) {
      for (const part of paragraph) {
        const [, number, severity = "", title = "", facts = ""] = IN_ONE_LINE.exec(part.text) ?? [];
        if (number && part.kind === "prose")
          report.entries.push({ number, severity, title, facts, quote: [], body: [] });
        else (first.startsWith("- ") ? report.notes : report.entries.at(-1)?.body)?.push(part);
      }
    } else if (VERDICT_HEADING.test(first)) verdict = ` · ${first.slice("### ".length).toLowerCase()}`;
    else if (first.startsWith("Next: ")) {
      report.next = first;
      report.notes.push(...paragraph.slice(1));
    } else if (at === 0) report.about = paragraph;
    else if (first !== "Fix first:") report.notes.push(...paragraph);
  }
  report.entries.sort((a, b) => Number(a.number) - Number(b.number));
  return report;
}

function layOut(report: Sections, pen: Pen, detail: Detail, shown: number, folded: boolean): Line[] {
  const { theme } = pen;
  const { headline, about, entries, notes, next } = report;
  const gap = { text: "" };
  const isTight = DETAILS.indexOf(detail) >= DETAILS.indexOf("tight");
  const cut = (lines: Line[], most: number): Line[] => (folded ? lines.map((line) => ({ ...line, most })) : lines);
  const dimmed = (lines: Line[]): Line[] => lines.map((line) => ({ ...line, text: theme.fg("muted", line.text) }));
  const unlisted = Number(notes.flatMap(({ text }) => UNLISTED.exec(text)?.[1] ?? [])[0] ?? 0);
  const said = notes.filter(
    ({ text }) => !SPEND.test(text) && !(folded && (ROUTINE.test(text) || UNLISTED.test(text))),
  );
  const kept = detail === "title" ? said.filter(({ text }) => !text.startsWith("- Fixed: ")).slice(0, 3) : said;
  const hidden = entries.length - shown + unlisted;
  const left = [
    hidden > 0 && count(hidden, "more finding"),
    kept.length < said.length && count(said.length - kept.length, "more note"),
  ].filter(Boolean);
  const digits = Math.max(0, ...entries.map(({ number }) => number.length));
  const letters = Math.max(0, ...entries.map(({ severity }) => severity.length));
  const widthOf = (cell: typeof titleOf): number =>
    Math.max(0, ...entries.slice(0, shown).map((entry) => visibleWidth(cell(entry, pen))));
  const widest = { title: widthOf(titleOf), facts: widthOf(shortFacts) };
  const findings = entries.slice(0, shown).flatMap((entry) => {
    const number = theme.bold(`${entry.number.padStart(digits)}. `);
    const lead = `${number}${coloured(entry.severity, theme)}${" ".repeat(isTight ? letters - entry.severity.length + 2 : 2)}`;
    const title = titleOf(entry, pen);
    if (detail === "title") {
      return [{ lead, text: title, draw: (width: number) => [oneRow(title, shortFacts(entry, pen), widest, width)] }];
    }
    const below = indented(entryLines(entry, pen, detail), digits + 2);
    return [...cut([{ lead, text: theme.bold(title) }], 2), ...below, ...(isTight ? [] : [gap])];
  });
  return [
    ...cut([{ text: theme.bold(theme.fg(toneOf(report), headline)) }], 2),
    ...cut(dimmed(linesOf(about, pen)), 1),
    gap,
    ...findings,
    ...(isTight && findings.length > 0 ? [gap] : []),
    ...cut(linesOf(kept, pen), isTight ? 1 : 3),
    ...cut(dimmed(notes.filter(({ text }) => SPEND.test(text))), 1),
    ...(folded && detail !== "all" ? [foldHint(theme, left.join(", ") || "evidence, and what was read")] : []),
    ...(next ? [{ lead: theme.bold("Next: "), text: spans(next.slice("Next: ".length), pen) }] : []),
  ];
}

function titleOf({ title }: Entry, pen: Pen): string {
  return spans(title.replace(/^\\(?=[#>+=*`~-])/, ""), pen);
}

/** The place without its folders, and how certain the finding is unless it is simply confirmed. */
function shortFacts({ facts }: Entry, { theme, root }: Pen): string {
  const [, place = "", certainty = ""] = /^`+ ?(.*:\d+) ?`+ · ([^·]*[^· ])/.exec(facts) ?? [];
  const name = linked(theme.fg("mdCode", oneLine(place.split("/").at(-1) ?? "", 30)), place, root);
  return certainty === "confirmed" ? name : `${name}${theme.fg("muted", ` · ${certainty}`)}`;
}

/** The title gives way to the facts, unless that would leave little of it. */
function oneRow(title: string, facts: string, widest: { title: number; facts: number }, width: number): string {
  const room = width - widest.facts - 2;
  if (room < Math.min(widest.title, width / 2)) return truncateToWidth(title, width, "…");
  return `${truncateToWidth(title, Math.min(room, widest.title), "…", true)}  ${facts}`;
}

function entryLines({ facts, quote, body }: Entry, pen: Pen, detail: Detail): Line[] {
  const { theme } = pen;
  const [, place = facts, certainty = ""] = /^(.*:\d+ ?`+)( · .*)$/.exec(facts) ?? [];
  const lines: Line[] = [{ text: spans(place, pen) + theme.fg("muted", spans(certainty, pen)) }];
  if (detail === "place") return lines;
  for (const row of quote) {
    const [, mark, number, code = row] = /^([> ]) ( *\d+) \|(?: |$)(.*)/.exec(row) ?? [];
    if (detail !== "all" && detail !== "excerpt" && mark !== ">") continue;
    const colour = mark === ">" ? "text" : "dim";
    const lead = `${mark === ">" ? theme.fg("accent", ">") : " "} ${theme.fg("dim", `${number ?? ""} │ `)}`;
    lines.push({ lead, text: theme.fg(colour, code), most: detail === "all" ? undefined : 1 });
  }
  if (detail === "all") return [...lines, ...linesOf(body, pen)];
  const most = detail === "excerpt" ? 4 : detail === "brief" && lines.length > 1 ? 1 : 2;
  const shortened = (line: Line): Line => ({ ...line, draw: (width) => firstRows(line.text, most, width) });
  return [...lines, ...linesOf(body.slice(0, 1), pen).map(shortened)];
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

function toneOf({ headline, entries, notes }: Sections): ThemeColor {
  if (headline.startsWith("Proofs")) return "accent";
  if (/^Review (failed|stopped)/.test(headline)) return "error";
  if (headline.startsWith("Partial") || notes.some(({ text }) => text.startsWith("- Not judged"))) return "warning";
  return entries.length > 0 ? "accent" : "success";
}
