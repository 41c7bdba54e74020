// What some runs changed, file by file. Each change is from what a call found to what it left, so the user's saves
// before, between and after the calls are not in it.
import { isUtf8 } from "node:buffer";
import { setImmediate } from "node:timers/promises";
import { structuredPatch } from "diff";
import { textOf } from "../../lib/base/byte-string.ts";
import { compactNumber, count, oneLine } from "../../lib/base/text.ts";
import { revealed } from "../../lib/ui/question-rows.ts";
import { readContent } from "../../lib/work/checkpoints/contents.ts";
import { netChanges } from "../../lib/work/checkpoints/state.ts";
import type { Checkpoint, PathChange, State } from "../../lib/work/checkpoints/types.ts";
import { type Moved, withMoves, withoutImpliedFolders } from "./moves.ts";
import { isFolderChange, nameOf } from "./names.ts";

/** docs/reference/undo.md states these. `ms` is for comparing one file, and `totalMs` for all. */
const MAX = { fileRows: 2000, rows: 10_000, rowLength: 500, ms: 1000, totalMs: 5000 };

export interface FileDiff {
  name: string;
  /** Such as `new`, `+2 -1` or `binary`. */
  facts: string[];
  /** The hunks of a unified diff, safe for a terminal. */
  rows: string[];
  /** How many more rows there are. */
  cut: number;
}

export async function diffOf(root: string, runs: Checkpoint[]): Promise<FileDiff[]> {
  const changes = netChanges(runs.flatMap((run) => run.changes));
  const sorted = changes.toSorted((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)));
  const deadline = performance.now() + MAX.totalMs;
  const files: FileDiff[] = [];
  let room = MAX.rows;
  for (const change of withMoves(withoutImpliedFolders(sorted))) {
    const { facts, rows } = change.movedFrom
      ? { facts: [`moved from ${nameOf(root, change.movedFrom)}`], rows: [] }
      : describe(change, room > 0 && performance.now() < deadline);
    if (change.background) facts.push("changed while a job ran, so it may be your own work");
    const shown = rows.slice(0, Math.min(room, MAX.fileRows)).map(forScreen);
    room -= shown.length;
    files.push({
      name: nameOf(root, change.path, isFolderChange(change)),
      facts,
      rows: shown,
      cut: rows.length - shown.length,
    });
    await setImmediate();
  }
  return files;
}

function forScreen(row: string): string {
  const cut = row.length > MAX.rowLength ? `${row.slice(0, MAX.rowLength).toWellFormed()}…` : row;
  return revealed(cut);
}

function describe({ before, after }: Moved<PathChange>, hasRoom: boolean): Pick<FileDiff, "facts" | "rows"> {
  const facts = kindFacts(before, after);
  const [oldSum, newSum] = [before, after].map((state) => (state.kind === "file" ? state.sha256 : undefined));
  const only = (fact: string): Pick<FileDiff, "facts" | "rows"> => ({ facts: [...facts, fact], rows: [] });
  if (oldSum === newSum) return { facts, rows: [] };
  if (!hasRoom) return only("not shown, since the diff is too long");
  const [old, fresh] = [oldSum, newSum].map((sha256) => (sha256 ? readContent(sha256) : Buffer.alloc(0)));
  if (!old || !fresh) return only("its copy has expired");
  if (old.includes(0) || fresh.includes(0)) {
    return only(`binary, ${compactNumber(old.length)}B → ${compactNumber(fresh.length)}B`);
  }
  const encoding = isUtf8(old) && isUtf8(fresh) ? "utf8" : "latin1";
  const [oldText, newText] = [old.toString(encoding), fresh.toString(encoding)];
  const [oldLf, newLf] = [oldText.replaceAll("\r\n", "\n"), newText.replaceAll("\r\n", "\n")];
  if (oldText && oldLf === newLf) return only("only line endings changed");
  if (oldLf.includes("\n") && newLf.includes("\n") && (oldLf === oldText) !== (newLf === newText)) {
    facts.push(`line endings now ${newLf === newText ? "LF" : "CRLF"}`);
  }
  const hunks = structuredPatch("", "", oldLf, newLf, "", "", { context: 3, timeout: MAX.ms })?.hunks;
  if (!hunks) return only("too different to compare");
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const signed = (sign: string): string => `${sign}${lines.filter((line) => line.startsWith(sign)).length}`;
  // A unified diff numbers an empty side by the line before it.
  const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
  return {
    facts: [...facts, `${signed("+")} ${signed("-")}`],
    rows: hunks.flatMap((it) => [
      `@@ -${range(it.oldStart, it.oldLines)} +${range(it.newStart, it.newLines)} @@`,
      ...it.lines,
    ]),
  };
}

/** What changed apart from a file's bytes. */
function kindFacts(before: State, after: State): string[] {
  const what = (state: State): string =>
    state.kind === "link" ? `link to ${oneLine(textOf(state.target))}` : state.kind;
  if (before.kind === "absent") return [after.kind === "link" ? `new ${what(after)}` : "new"];
  if (after.kind === "absent") return ["deleted"];
  if (before.kind !== after.kind || before.kind === "link") return [`${what(before)} → ${what(after)}`];
  const [from, to] = [before, after].map((state) => ("mode" in state ? state.mode.toString(8) : ""));
  return from === to ? [] : [`mode ${from} → ${to}`];
}

export function headingOf({ name, facts }: FileDiff): string {
  return `${name} (${facts.join(", ")})`;
}

export function cutNote({ cut }: FileDiff): string[] {
  return cut > 0 ? [`… ${count(cut, "more line")} not shown`] : [];
}
