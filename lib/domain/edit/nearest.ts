// Finds the text most like an oldText that was not found. It is only shown as a hint, and is never edited.
import { asData } from "../../base/text.ts";
import type { Span } from "./find.ts";
import { lineBreakOf, lineCounter, lineEnd, lineStart } from "./lines.ts";

const MAX_LINES = 16;
const MAX_COLUMNS = 240;
const BUCKETS = 1 << 18;

export function nearestTextHint(text: string, oldText: string): string {
  if (text === "") return "The file is empty.";
  const span = mostSimilarSpan(text, oldText) ?? firstWord(text, oldText);
  const bare = (some: string): string => some.replace(/\s+/g, "");
  let lead = "Nothing like it is there. The file starts:";
  if (span) lead = "The nearest text:";
  if (span && bare(text.slice(span.start, span.end)) === bare(oldText)) {
    lead = "This differs only in indentation or other white space:";
  }
  return `${lead}\n${asData("file", excerpt(text, span ?? { start: 0, end: MAX_COLUMNS }, oldText))}`;
}

/** The numbered lines of a span. A long span is shown from just above the first line that oldText lacks. */
export function excerpt(text: string, span: Span, oldText: string): string {
  const mark = lineBreakOf(text);
  const from = lineStart(text, span.start, mark, 1);
  const first = lineCounter(text)(from);
  const lines = text.slice(from, lineEnd(text, span.end - 1, mark, 1)).split(mark);
  if (lines.at(-1) === "") lines.pop();
  const known = new Set(oldText.split(/\r\n?|\n/).map((line) => line.trimEnd()));
  const differing = lines.findIndex((line, at) => at > 1 && !known.has(line.trimEnd()));
  const skip = Math.max(0, Math.min(differing - 3, lines.length - MAX_LINES));
  const ownStart = lineStart(text, span.start, mark);
  const own = ownStart === from ? 0 : 1;
  return lines
    .slice(skip, skip + MAX_LINES)
    .map(
      (line, at) =>
        `${first + skip + at}: ${clip(line.replace(/\r$/, ""), skip + at === own ? span.start - ownStart : 0)}`,
    )
    .join("\n");
}

function clip(line: string, column: number): string {
  if (line.length <= MAX_COLUMNS) return line;
  const from = Math.max(0, column - 40);
  const to = from + MAX_COLUMNS;
  return `${from > 0 ? "…" : ""}${line.slice(from, to).toWellFormed()}${to < line.length ? "…" : ""}`;
}

/** The stretch of oldText's length that shares the most three-character runs with it, white space aside. One pass. */
function mostSimilarSpan(text: string, oldText: string): Span | undefined {
  const wanted = new Int32Array(BUCKETS);
  const runs = forEachTrigram(oldText, (run) => {
    wanted[run] = (wanted[run] ?? 0) + 1;
  });
  if (runs === 0) return undefined;
  const window = new Int32Array(runs).fill(-1);
  const starts = new Int32Array(runs);
  let [slot, shared, most] = [0, 0, 0];
  let best: Span | undefined;
  forEachTrigram(text, (run, start, end) => {
    const leaving = window[slot] ?? -1;
    if (leaving >= 0) {
      wanted[leaving] = (wanted[leaving] ?? 0) + 1;
      if ((wanted[leaving] ?? 0) > 0) shared--;
    }
    if ((wanted[run] ?? 0) > 0) shared++;
    wanted[run] = (wanted[run] ?? 0) - 1;
    window[slot] = run;
    starts[slot] = start;
    slot = slot + 1 === runs ? 0 : slot + 1;
    if (shared <= most) return;
    most = shared;
    best = { start: starts[slot] ?? 0, end };
  });
  return best;
}

/** The fallback for an oldText that is too short to share a three-character run with the file. */
function firstWord(text: string, oldText: string): Span | undefined {
  const word = /\S{1,2}/.exec(oldText)?.[0];
  const start = word ? text.indexOf(word) : -1;
  return start < 0 ? undefined : { start, end: start + oldText.trim().length };
}

/** Visits the hash of each run of three visible characters, and gives their number. */
function forEachTrigram(text: string, visit: (run: number, start: number, end: number) => void): number {
  let [runs, first, second] = [0, -1, -1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) continue;
    if (first >= 0) {
      visit((text.charCodeAt(first) * 9409 + text.charCodeAt(second) * 97 + code) & (BUCKETS - 1), first, at + 1);
      runs++;
    }
    first = second;
    second = at;
  }
  return runs;
}
