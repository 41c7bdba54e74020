// Replaces a path by two moves: the old content goes into the stage, and the new takes the name only if it is free.
// One rename over the old file would destroy a save that came just after the check. This way each save is somewhere.
import { renameSync, unlinkSync } from "node:fs";
import { fsPath } from "../../base/byte-string.ts";
import { codeOf, moveIfFree } from "../../base/replace-file.ts";
import type { FileStep, Journal } from "./journal.ts";
import { changedMeanwhile } from "./outcome.ts";
import { hasStage, isOneFile, keep, stagedPath } from "./stage.ts";
import { isReachable, isSame, look, lookAt, statOf } from "./state.ts";

export function swap(journal: Journal, step: FileStep): void {
  const { root } = journal;
  const { path, from, to } = step;
  const [target, old] = [fsPath(root, path), stagedPath(journal, step, "old")];
  if (!isSame(look(root, path), from) || !isReachable(root, path) || !hasStage(journal, step)) {
    throw changedMeanwhile(path);
  }
  try {
    if (from.kind !== "absent") renameSync(target, old);
  } catch (error) {
    throw codeOf(error) === "ENOENT" ? changedMeanwhile(path) : error;
  }
  const placed = to.kind === "absent" || moveIfFree(stagedPath(journal, step, "new"), target);
  if (!placed || !isSame(lookAt(old), from)) throw changedMeanwhile(path);
}

/**
 * Takes back as much of a swap as was done. It may be cut short and run again.
 * With `keepCreated`, a file that the step created stays.
 */
export function unswap(journal: Journal, step: FileStep, keepCreated: boolean): void {
  if (!hasStage(journal, step)) return;
  const { root } = journal;
  const { path, from, to } = step;
  const [target, old, staged] = [
    fsPath(root, path),
    stagedPath(journal, step, "old"),
    stagedPath(journal, step, "new"),
  ];
  const reachable = isReachable(root, path);
  const moveBack = (source: Buffer): boolean => reachable && (isOneFile(source, target) || moveIfFree(source, target));

  if (reachable && isOneFile(staged, target)) unlinkSync(staged);
  const wasPlaced = to.kind !== "absent" && !statOf(staged);
  const mayRemove = from.kind === "absent" ? !keepCreated : statOf(old) !== undefined;
  if (wasPlaced && mayRemove && isSame(look(root, path), to)) renameSync(target, staged);
  // If it is not what we wrote, a save came between that check and the move.
  if (statOf(staged) && !isSame(lookAt(staged), to) && !moveBack(staged)) keep(journal, step, "new");
  if (statOf(old) && !moveBack(old)) keep(journal, step, "old");
}

/** A program that had the old file open may have written to it since the swap. */
export function keepLateWrite(journal: Journal, step: FileStep): void {
  if (!hasStage(journal, step)) return;
  const old = lookAt(stagedPath(journal, step, "old"));
  if (old.kind !== "absent" && !isSame(old, step.from)) keep(journal, step, "old");
}
