// A change to a text as the rows of a question. Two rows that differ never look alike.
import { diffLines, diffWordsWithSpace } from "diff";
import { count } from "../base/text.ts";
import { type Row, revealed, type Span } from "./question-rows.ts";

const CONTEXT = 2;
/** Beyond these many differing lines, or words of a line, all between the ends counts as changed. The search is quadratic. */
const MAX_LINE_EDITS = 2000;
const MAX_WORD_EDITS = 40;
/** An unchanged stretch of a line that is longer than this keeps only its ends, so that the change stays in sight. */
const MAX_UNCHANGED = 300;
const KEPT_AT_ENDS = 50;
/** From this length on, a row without colours also says in words what differs. */
const LONG_ROW = 70;
const BLANKS: Record<string, string> = { " ": "·", "\t": "→" };
const COLOURS = { "+": "toolDiffAdded", "-": "toolDiffRemoved", " ": "toolDiffContext" } as const;

type Sign = keyof typeof COLOURS;

/** `numbered` is false for passages whose place in the file is unknown. */
export function changeRows(before: string, after: string, numbered = true): Row[] {
  const parts = diffLines(before, after, { maxEditLength: MAX_LINE_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const digits = String(Math.max(linesOf(before).length, linesOf(after).length)).length;
  const rows: Row[] = [];
  const put = (sign: Sign, number: number | "", spans: Span[], plainNote?: string): void => {
    const gutter = `${sign}${numbered ? String(number).padStart(digits) : ""} `;
    rows.push({ gutter, spans, colour: COLOURS[sign], plainNote });
  };
  let [oldLine, newLine] = [1, 1];
  for (const [at, part] of parts.entries()) {
    const lines = linesOf(part.value);
    if (!part.added && !part.removed) {
      const [head, tail] = [at > 0 ? CONTEXT : 0, at < parts.length - 1 ? CONTEXT : 0];
      for (const [n, line] of lines.entries()) {
        if (n < head || n >= lines.length - tail) put(" ", oldLine + n, [{ text: folded(bodyOf(line)) }]);
        else if (n === head && head && tail) put(" ", "", [{ text: "..." }]);
      }
      [oldLine, newLine] = [oldLine + lines.length, newLine + lines.length];
    } else if (part.removed || !parts[at - 1]?.removed) {
      const next = parts[at + 1];
      const [removed, added] = part.added ? [[], lines] : [lines, next?.added ? linesOf(next.value) : []];
      const pairs = removed.slice(0, added.length).map((line, n) => compared(line, added[n] ?? ""));
      for (const [n, line] of removed.entries()) put("-", oldLine++, pairs[n]?.old ?? alone(line));
      for (const [n, line] of added.entries()) put("+", newLine++, pairs[n]?.now ?? alone(line), pairs[n]?.note);
    }
  }
  return rows.length > 0
    ? rows
    : [{ spans: [{ text: after ? "(The text stays the same.)" : "(The text is empty.)" }] }];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const bodyOf = (line: string): string => line.replace(/\r?\n$/, "");
const withBlanks = (text: string): string => text.replace(/[ \t]/g, (blank) => BLANKS[blank] ?? blank);

function endingOf(line: string): string {
  if (!line.endsWith("\n")) return " [no line end]";
  return line.endsWith("\r\n") ? " [CRLF]" : " [LF]";
}

/** A line that has no other version. Blanks at its end are drawn. */
function alone(line: string): Span[] {
  const body = revealed(bodyOf(line));
  const text = body.trimEnd();
  return [{ text: text + withBlanks(body.slice(text.length)) }];
}

function folded(text: string): string {
  if (text.length <= MAX_UNCHANGED) return revealed(text);
  const [head, tail] = [text.slice(0, KEPT_AT_ENDS), text.slice(-KEPT_AT_ENDS)].map((it) =>
    revealed(it.toWellFormed()),
  );
  return `${head}[… ${count(text.length - 2 * KEPT_AT_ENDS, "unchanged character")} …]${tail}`;
}

/** Two versions of a line, with what differs marked. Nothing if they have little in common. */
function compared(oldLine: string, newLine: string): { old: Span[]; now: Span[]; note?: string } | undefined {
  const [before, after] = [bodyOf(oldLine), bodyOf(newLine)];
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const sameLength = parts.reduce((sum, it) => sum + (it.added || it.removed ? 0 : it.value.length), 0);
  const pieces = sameLength * 2 >= Math.max(before.length, after.length) ? parts : byEnds(before, after);
  const endsDiffer = endingOf(oldLine) !== endingOf(newLine);
  const isAlike = pieces.some((it) => !it.added && !it.removed && it.value.trim().length > 2);
  const onlyBlanks = before.replace(/\s/g, "") === after.replace(/\s/g, "");
  if (!isAlike && !onlyBlanks && !endsDiffer) return undefined;
  const side = (without: "added" | "removed", line: string): Span[] => [
    ...pieces
      .filter((it) => it.value && !it[without])
      .map(({ value, added, removed }): Span => {
        if (!added && !removed) return { text: folded(value) };
        return { text: revealed(onlyBlanks || !value.trim() ? withBlanks(value) : value), marked: true };
      }),
    ...(endsDiffer ? [{ text: endingOf(line), marked: true }] : []),
  ];
  const [old, now] = [side("added", oldLine), side("removed", newLine)];
  const quoted = (spans: Span[]): string =>
    spans.flatMap(({ text, marked }) => (marked ? `"${text}"` : [])).join(", ") || "nothing";
  const note = `(differs: ${quoted(old)} becomes ${quoted(now)})`;
  return { old, now, note: before.length >= LONG_ROW && note.length < before.length ? note : undefined };
}

/** The common start and end, and all between them as changed. */
function byEnds(before: string, after: string): { value: string; added?: boolean; removed?: boolean }[] {
  const [old, now] = [[...before], [...after]];
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  return [
    { value: old.slice(0, head).join("") },
    { value: old.slice(head, old.length - tail).join(""), removed: true },
    { value: now.slice(head, now.length - tail).join(""), added: true },
    { value: old.slice(old.length - tail).join("") },
  ];
}
