// The lines of a file that git does not have and the model has not seen.
import { diffArrays } from "diff";
import type { History, PastCall, Shown } from "./history.ts";
import type { Origin } from "./origin.ts";
import { holdsWhole, lineFinder, linesOf, linesRead } from "./seen.ts";

/** Past this, the diff would be slow, and every line counts as uncommitted. */
const MAX_DIFFERENCES = 2000;

export interface Line {
  number: number;
  text: string;
}

interface File {
  text: string;
  /** What the last commit has. */
  stored?: string;
  origin: Origin;
}

interface Evidence {
  history: History;
  /** What was shown after the file was last written. */
  sinceSave: Shown[];
  /** The results of reading this file, and all calls that name it. */
  reads: Shown[];
  calls: PastCall[];
}

const textsOf = (shown: Shown[]): string[] => shown.flatMap(({ texts }) => texts);

export function unseenLines({ text, stored, origin }: File, evidence: Evidence): Line[] {
  const { history, sinceSave, reads, calls } = evidence;
  const lines = linesOf(text);
  const contents = calls.flatMap(({ input }) => (typeof input.content === "string" ? input.content : []));
  if (holdsWhole([...textsOf(history.shown), ...contents], text)) return [];
  const wasRead = linesRead(reads, lines);
  if (wasRead.every(Boolean)) return [];
  const all = lines.map((line, at) => ({ number: at + 1, text: line }));
  const { added, removed } = uncommitted(all, stored);

  if (origin.by === "both") {
    // The agent's own change came last, so what the model saw before it still counts.
    const isKnown = lineFinder([...textsOf(history.shown), ...contents, ...calls.flatMap(linesAddedBy)]);
    const earlier = origin.earlier && new Set(linesOf(origin.earlier.toString()));
    const typed = JSON.stringify(history.calls.map(({ input }) => input));
    const isUsers = (line: string): boolean => earlier?.has(line) ?? !typed.includes(JSON.stringify(line).slice(1, -1));
    return added.filter((line) => !isKnown(line.text) && isUsers(line.text));
  }

  // An older text cannot show what a save has moved or deleted, so only what came after the save counts.
  const isKnown = lineFinder(textsOf(sinceSave));
  const unseen = (among: Line[]): Line[] => among.filter((line) => !wasRead[line.number - 1] && !isKnown(line.text));
  const changed = [...unseen(added), ...removed.filter((line) => !isKnown(line.text))];
  if (changed.length === 0 && stored !== undefined) return [];
  const rest = unseen(all);
  // Every line is where an old read had it, but that read went on: the end of the file was deleted since.
  const cutShort =
    rest.length === 0 && all.some((line) => !isKnown(line.text)) && !reads.some((it) => sinceSave.includes(it));
  if (cutShort) return all.slice(-1);
  return rest.length === 0 ? [] : changed.sort((a, b) => a.number - b.number);
}

/** The model is not shown an edit's diff, so the lines round its change are not known to it. */
function linesAddedBy({ patch = "" }: PastCall): string[] {
  return linesOf(patch).filter((line) => line.startsWith("+"));
}

/** A removed line has the number of the line that is now in its place. */
function uncommitted(lines: Line[], stored: string | undefined): { added: Line[]; removed: Line[] } {
  const texts = lines.map(({ text }) => text);
  const runs = stored !== undefined && diffArrays(linesOf(stored), texts, { maxEditLength: MAX_DIFFERENCES });
  if (!runs) return { added: lines, removed: [] };
  const changes: { added: Line[]; removed: Line[] } = { added: [], removed: [] };
  let at = 0;
  for (const { value, added, removed } of runs) {
    if (removed) changes.removed.push(...value.map((text) => ({ number: Math.min(at + 1, lines.length), text })));
    else at += value.length;
    if (added) changes.added.push(...lines.slice(at - value.length, at));
  }
  return changes;
}
