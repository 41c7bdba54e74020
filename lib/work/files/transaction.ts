// The one writer of the user's files: several changes that are made together or not at all.
//
//   const { changed, kept } = await changeFiles({
//     root, cwd: ctx.cwd, label: "undo", signal,
//     onRecovery: (recovery) => notes.push(describeRecovery(recovery)),
//     plan: () => [{ path, from: look(root, path), to: { kind: "file", mode: 0o644, bytes } }],
//     record: (applied) => updateStore(…),
//   });
//
// - Paths are byte strings (lib/base/byte-string.ts), relative to `root`. The states are in state.ts.
// - `from` must be what you decided on. If you read a file's bytes to merge them, give those bytes, not a later `look`.
// - `plan` runs under the lock. If a path is not as planned, all is taken back and `plan` runs again, three times at
//   most. So keep what it finds out in a variable that each run replaces.
// - Old content is held until the transaction ends, and no longer. What must outlive it, store in `plan`.
// - Name only files and links: folders are made as needed, and removed when emptied. Want a `folder` to make or keep an
//   empty one. A file can take a folder's place if the plan removes every file in that folder, and the reverse.
// - What `plan` or `record` throws comes through as it is. For other errors see `failureOf` in outcome.ts. Unless the
//   failure is `unfinished`, the files are as they were.
// - To only read under the lock, or to settle what a killed pi left, use `withTreeLock` (tree-lock.ts).
import { fsPath } from "../../base/byte-string.ts";
import { realPath, tryLstat } from "../../base/paths.ts";
import { adviceFor } from "../../base/replace-file.ts";
import { messageOf } from "../../base/text.ts";
import { saveJournal, setPhase } from "./journal.ts";
import { type Applied, describeKept, failureOf, type Kept, writeError } from "./outcome.ts";
import { prepare } from "./prepare.ts";
import { stageSteps } from "./stage.ts";
import { type Change, parentsOf } from "./state.ts";
import { close, paced, takeSteps } from "./steps.ts";
import { closeOrExplain, type LockOptions, withTreeLock } from "./tree-lock.ts";

export const MAX_PLANS = 3;

export interface Transaction extends LockOptions {
  root: string;
  /** pi's working folder. Neither it nor the process's own is ever removed. */
  cwd: string;
  /** A noun for messages, such as "merge" or "undo". */
  label: string;
  plan: () => Change[] | Promise<Change[]>;
  /**
   * Your bookkeeping. It runs once, under the lock, when every file is in place, also if the plan was empty. If it
   * throws, the files are taken back. If pi is killed in it, they stay. Emptied folders are removed after it.
   */
  record?: (applied: Applied) => unknown;
}

interface Attempt extends Omit<Transaction, "plan" | "onRecovery"> {
  /** The caller has found that no rename will do. */
  inPlace?: boolean;
}

export function changeFiles(transaction: Transaction): Promise<Applied> {
  const attempt = async (kept: Kept[]): Promise<Applied> => applyUnderLock(transaction, await transaction.plan(), kept);
  return withTreeLock(transaction.root, transaction, () => replanning(attempt));
}

/** Runs `attempt` again while it finds that a file has changed since its plan. */
export async function replanning<T>(attempt: (kept: Kept[]) => Promise<T>): Promise<T> {
  const kept: Kept[] = [];
  for (let plans = 1; ; plans++) {
    try {
      return await attempt(kept);
    } catch (error) {
      if (failureOf(error) === "changed" && plans < MAX_PLANS) continue;
      if (kept.length > 0 && error instanceof Error) error.message += ` ${describeKept(kept)}`;
      throw error;
    }
  }
}

function foldersInUse(cwd: string): string[] {
  try {
    return [realPath(cwd), process.cwd()];
  } catch {
    // The process's folder has been deleted.
    return [realPath(cwd)];
  }
}

/** One try, for a caller that holds the lock. Copies that it has to keep are added to `kept`, also if it throws. */
export async function applyUnderLock(
  { root: givenRoot, cwd, label, record, signal, inPlace = false }: Attempt,
  plan: Change[],
  kept: Kept[],
): Promise<Applied> {
  signal?.throwIfAborted();
  const root = realPath(givenRoot);
  const { journal, wanted, changes } = prepare(root, label, plan, foldersInUse(cwd));
  if (changes.length === 0) {
    await record?.({ changed: [], kept });
    return { changed: [], kept };
  }
  let recording = false;
  try {
    // It is saved before staging, so that the stages of a killed pi are found, and again with what staging settled.
    saveJournal(journal);
    await paced(stageSteps(journal, wanted, inPlace), signal);
    saveJournal(journal);
    setPhase(journal, "applying");
    await paced(takeSteps(journal), signal);
    setPhase(journal, "done");
    recording = true;
    await record?.({ changed: changes.filter(({ from, to }) => from.kind !== "folder" || to.kind !== "absent"), kept });
  } catch (cause) {
    kept.push(...(await closeOrExplain(journal, messageOf(cause))));
    if (recording || signal?.aborted || failureOf(cause)) throw cause;
    const reason = messageOf((cause as Error).cause ?? cause);
    throw writeError("failed", `The ${label} failed (${reason}), and changed no file. ${adviceFor(cause)}`, { cause });
  }
  // The files are in place, so an error in tidying up is left to the next use.
  kept.push(...(await close(journal).catch(() => [])));
  return { changed: changes.filter((change) => !isFolderThatStayed(root, change)), kept };
}

/** It never throws, since an error would tell the caller that a finished transaction had changed nothing. */
function isFolderThatStayed(root: string, { path, from, to }: Applied["changed"][number]): boolean {
  if (from.kind !== "folder" || to.kind !== "absent") return false;
  return [...parentsOf(path), path].every((folder) => tryLstat(fsPath(root, folder))?.isDirectory());
}
