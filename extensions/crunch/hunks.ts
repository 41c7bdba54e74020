// A change as runs of lines. Nothing here reads or writes.
import { diffLines } from "diff";
import type { Edit } from "../../lib/domain/edit/plan.ts";

/** Beyond this many differing lines a change is one hunk: the search takes quadratic time. */
const MAX_DIFFERENCES = 2000;
const CONTEXT = 3;

/** Lines keep their endings. */
export interface Hunk {
  /** The index of its first line in the old text. */
  at: number;
  removed: string[];
  added: string[];
}

export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function hunksOf(before: string, after: string): Hunk[] {
  const parts = diffLines(before, after, { maxEditLength: MAX_DIFFERENCES });
  if (!parts) return [{ at: 0, removed: linesOf(before), added: linesOf(after) }];
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  let at = 0;
  for (const part of parts) {
    if (part.added || part.removed) {
      open ??= { at, removed: [], added: [] };
      if (open !== hunks.at(-1)) hunks.push(open);
      const side = part.added ? "added" : "removed";
      open[side] = open[side].concat(linesOf(part.value));
    } else open = undefined;
    if (!part.added) at += part.count;
  }
  return hunks;
}

export function withHunks(before: string, hunks: Hunk[]): string {
  return spliced(linesOf(before), hunks, 0, Number.POSITIVE_INFINITY);
}

/** The hunks as replacements, each with `context` lines around it. Those that then meet become one. */
export function asEdits(before: string, hunks: Hunk[], context: number): Edit[] {
  const lines = linesOf(before);
  return groupsOf(hunks, context).map(({ from, to, members }) => ({
    oldText: lines.slice(from, to).join(""),
    newText: spliced(lines, members, from, to),
  }));
}

/** The hunks in the numbered form of pi's diffs. */
export function rowsOf(before: string, hunks: Hunk[]): string[] {
  const lines = linesOf(before);
  const width = String(hunks.reduce((most, { added }) => most + added.length, lines.length)).length;
  const rows: string[] = [];
  const put = (sign: string, texts: string[], first: number): void => {
    for (const [n, text] of texts.entries()) {
      rows.push(`${sign}${String(first + n + 1).padStart(width)} ${text.replace(/\r?\n$/, "")}`);
    }
  };
  let shift = 0;
  for (const { from, to, members } of groupsOf(hunks, CONTEXT)) {
    if (rows.length > 0) rows.push(` ${" ".repeat(width)} ...`);
    let next = from;
    for (const { at, removed, added } of members) {
      put(" ", lines.slice(next, at), next);
      put("-", removed, at);
      put("+", added, at + shift);
      shift += added.length - removed.length;
      next = at + removed.length;
    }
    put(" ", lines.slice(next, to), next);
  }
  return rows;
}

/** The first rows that fit in `chars`. */
export function firstRowsWithin(rows: string[], chars: number): string[] {
  let used = 0;
  const end = rows.findIndex((row) => {
    used += row.length + 1;
    return used > chars;
  });
  return end < 0 ? rows : rows.slice(0, end);
}

export const isChanged = (row: string): boolean => /^[+-]/.test(row);

function groupsOf(hunks: Hunk[], context: number): { from: number; to: number; members: Hunk[] }[] {
  const groups: ReturnType<typeof groupsOf> = [];
  for (const hunk of hunks) {
    const [from, to] = [Math.max(0, hunk.at - context), hunk.at + hunk.removed.length + context];
    const last = groups.at(-1);
    if (last && from <= last.to) {
      last.to = to;
      last.members.push(hunk);
    } else groups.push({ from, to, members: [hunk] });
  }
  return groups;
}

function spliced(lines: string[], hunks: Hunk[], from: number, to: number): string {
  let text = "";
  let next = from;
  for (const { at, removed, added } of hunks) {
    text += lines.slice(next, at).join("") + added.join("");
    next = at + removed.length;
  }
  return text + lines.slice(next, to).join("");
}
