// Comparing and joining states.
import type { PathChange, State } from "./types.ts";

export const ABSENT = { kind: "absent" } as const;

/** Milliseconds since 1970. It never goes back, and is fine enough to order any two looks. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

/** Two states that are not held are never known to be the same. */
export function isSameState(a: State, b: State): boolean {
  if (a.kind === "file" && b.kind === "file") return a.sha256 === b.sha256 && a.mode === b.mode;
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  if (a.kind === "folder" && b.kind === "folder") return a.mode === b.mode;
  return a.kind === "absent" && b.kind === "absent";
}

export function isCovered({ before, after, ignored }: PathChange): boolean {
  return !ignored && before.kind !== "unheld" && after.kind !== "unheld";
}

/**
 * Joins each change to the path's previous one where it starts from that one's result, and drops those that come to
 * nothing. Takes and gives them oldest first.
 */
export function netChanges(changes: PathChange[]): PathChange[] {
  const joined: PathChange[] = [];
  const latest = new Map<string, PathChange>();
  for (const change of changes) {
    const last = latest.get(change.path);
    const bothUnheld = last?.after.kind === "unheld" && change.before.kind === "unheld";
    // What changed while a job ran may be the user's, so it is never joined to what is surely the agent's.
    const isAlike = last && last.ignored === change.ignored && last.background === change.background;
    if (isAlike && (bothUnheld || isSameState(last.after, change.before))) {
      Object.assign(last, change, { before: last.before });
    } else {
      const copy = { ...change };
      joined.push(copy);
      latest.set(change.path, copy);
    }
  }
  return joined.filter(({ before, after }) => !isSameState(before, after));
}
