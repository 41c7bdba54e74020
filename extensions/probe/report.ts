// A page's problems as a short text.
import { count } from "../../lib/base/text.ts";
import type { Kind, Problem } from "./record.ts";

/** In the order in which they are shown. */
const KINDS: Record<Kind, string> = {
  exception: "uncaught exception",
  request: "failed request",
  server: "dev server error",
  console: "console error",
};
const ORDER = Object.keys(KINDS) as Kind[];
const ITEM = { chars: 700, lines: 8 };
const FRAME = /^\s+at /;
const ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d+/gi;

export interface ProblemGroup extends Problem {
  /** It stands for others that differ from it in numbers. */
  varies?: boolean;
}

/** What two problems share if they differ only in ids and counters. Statuses and places still tell them apart. */
function similarityKey({ kind, text }: Problem): string {
  const kept = kind === "request" ? text.match(/ answered \d+/)?.[0] : text.match(/^\s+at .*/m)?.[0];
  return `${kind} ${kept} ${text.replace(ID, "0")}`;
}

export function groupSimilar(problems: Problem[]): ProblemGroup[] {
  return [...Map.groupBy(problems, similarityKey).values()]
    .map((alike) => ({ ...(alike[0] as Problem), count: total(alike), varies: alike.length > 1 }))
    .sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}

export function total(problems: Problem[]): number {
  return problems.reduce((sum, problem) => sum + problem.count, 0);
}

export function countByKind(problems: Problem[]): string {
  const counts = ORDER.flatMap((kind) => {
    const found = total(problems.filter((problem) => problem.kind === kind));
    return found > 0 ? count(found, KINDS[kind]) : [];
  });
  return counts.join(", ") || "no errors";
}

export function inFull({ kind, text, count: times, varies }: ProblemGroup): string {
  const repeats = times > 1 ? `, ${count(times, "time")}${varies ? " with other numbers" : ""}` : "";
  return `[${KINDS[kind]}${repeats}] ${text}`;
}

export function shorten(text: string): string {
  const lines = text.split("\n").filter((line, at) => at < 2 || !FRAME.test(line) || !line.includes("node_modules"));
  const [kept, frames] = [lines.slice(0, ITEM.lines).join("\n"), lines.filter((line) => FRAME.test(line))];
  if (kept.length <= ITEM.chars && lines.length <= ITEM.lines) return kept;
  const start = `${kept.slice(0, ITEM.chars).toWellFormed()}…`;
  // After a long message, the place is what matters most.
  return frames[0] && !start.includes(frames[0]) ? `${start}\n${frames[0].slice(0, 200)}` : start;
}

/** As many as fit in `bytes`. The kinds take turns, so that a flood of one does not hide the others. */
export function fitProblems(problems: ProblemGroup[], bytes: number): { text: string; whole: boolean } {
  const turns = [...Map.groupBy(problems, ({ kind }) => kind).values()]
    .flatMap((alike) => alike.map((problem, turn) => ({ problem, turn })))
    .sort((a, b) => a.turn - b.turn);
  const shown = new Map<ProblemGroup, string>();
  let left = bytes;
  for (const { problem } of turns) {
    const text = shorten(inFull(problem));
    left -= Buffer.byteLength(text) + 1;
    if (left < 0) break;
    shown.set(problem, text);
  }
  const more = problems.length - shown.size;
  return {
    text: [...problems.flatMap((it) => shown.get(it) ?? []), ...(more > 0 ? [`[and ${more} more]`] : [])].join("\n"),
    whole: problems.every((problem) => !problem.varies && shown.get(problem) === inFull(problem)),
  };
}
