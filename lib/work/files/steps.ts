// Takes a journal's steps, takes them back, and closes the journal.
import { chmodSync, mkdirSync, rmdirSync, rmSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fsPath } from "../../base/byte-string.ts";
import { codeOf } from "../../base/replace-file.ts";
import { type FolderStep, fileSteps, type Journal, journalPath, setPhase } from "./journal.ts";
import { changedMeanwhile, type Kept } from "./outcome.ts";
import { overwrite, restore } from "./overwrite.ts";
import { hasStage, keptFiles, removeStages } from "./stage.ts";
import { isReachable, MODE_BITS, statOf } from "./state.ts";
import { keepLateWrite, swap, unswap } from "./swap.ts";

const BUSY_MS = 20;
const NOT_AS_EXPECTED = ["EEXIST", "ENOTEMPTY", "ENOENT", "ENOTDIR"];

/** Runs work to its end, and lets the screen and Esc have a turn now and then. */
export async function paced(work: Iterable<void>, signal?: AbortSignal): Promise<void> {
  let since = performance.now();
  for (const _ of work) {
    if (performance.now() - since < BUSY_MS) continue;
    await nextTurn();
    signal?.throwIfAborted();
    since = performance.now();
  }
}

/** False if something is in the way. A folder that has anything in it is never removed. */
function setFolder(root: string, { path, mode }: Omit<FolderStep, "action">, present: boolean): boolean {
  const folder = fsPath(root, path);
  if (!isReachable(root, path)) return false;
  if ((statOf(folder)?.isDirectory() ?? false) === present) return true;
  try {
    if (!present) rmdirSync(folder);
    else {
      mkdirSync(folder);
      if (mode !== undefined) chmodSync(folder, (mode & MODE_BITS) | 0o700);
    }
    return true;
  } catch (error) {
    if (NOT_AS_EXPECTED.includes(codeOf(error))) return false;
    throw error;
  }
}

export function* takeSteps(journal: Journal): Generator<void> {
  for (const step of journal.steps) {
    if ("stage" in step) (step.action === "swap" ? swap : overwrite)(journal, step);
    else if (!setFolder(journal.root, step, step.action === "make folder")) throw changedMeanwhile(step.path);
    yield;
  }
}

function* takeBack(journal: Journal): Generator<void> {
  // If someone has deleted a stage, a file that we created may be the last copy of one that moved.
  const keepCreated = fileSteps(journal).some((step) => step.action === "swap" && !hasStage(journal, step));
  for (const step of journal.steps.toReversed()) {
    if (!("stage" in step)) setFolder(journal.root, step, step.action === "remove folder");
    else if (step.action === "swap") unswap(journal, step, keepCreated);
    else restore(journal, step);
    yield;
  }
  setPhase(journal, "idle");
}

function* keepLateWrites(journal: Journal): Generator<void> {
  for (const step of fileSteps(journal)) yield keepLateWrite(journal, step);
}

/** Takes back a transaction that is not done, and tidies up. It may be cut short and run again. */
export async function close(journal: Journal): Promise<Kept[]> {
  if (journal.phase === "applying") await paced(takeBack(journal));
  if (journal.phase === "done") await paced(keepLateWrites(journal));
  removeStages(journal);
  for (const path of journal.phase === "done" ? journal.prune : []) {
    try {
      setFolder(journal.root, { path }, false);
    } catch (error) {
      // An empty folder that may not be removed, such as a mount point, does no harm.
      if (!["EBUSY", "EACCES", "EPERM", "EROFS"].includes(codeOf(error))) throw error;
    }
  }
  const kept = keptFiles(journal);
  rmSync(journalPath(journal), { force: true });
  return kept;
}
