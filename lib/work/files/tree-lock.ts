// The lock on a working tree or on one file. Whoever takes it first settles what a stopped pi left there.
import { lockPath } from "../../base/lock.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { adviceFor, codeOf } from "../../base/replace-file.ts";
import { messageOf } from "../../base/text.ts";
import { dataPath } from "../../host/data-path.ts";
import { type Journal, journalPath, openJournals, setPhase } from "./journal.ts";
import { type Kept, type Recovery, writeError } from "./outcome.ts";
import { close } from "./steps.ts";

export interface LockOptions {
  /** Called for each transaction that was found cut short. Tell the user, with `describeRecovery`. */
  onRecovery: (recovery: Recovery) => void;
  signal?: AbortSignal;
}

/** Closes a journal, or says that it stays open. With `before`, which says what went wrong, even a done one is taken back. */
export async function closeOrExplain(journal: Journal, before?: string): Promise<Kept[]> {
  try {
    if (before !== undefined && journal.phase === "done") setPhase(journal, "applying");
    return await close(journal);
  } catch (cause) {
    const message = [
      `${before ?? ""} The ${journal.label} in ${journal.root} is left half done (${messageOf(cause)}).`,
      `No content is lost, and the next change there settles it from ${journalPath(journal)}.`,
      adviceFor(cause),
    ];
    throw writeError("unfinished", message.join(" ").trim(), { cause });
  }
}

async function lock(path: string, signal?: AbortSignal): Promise<() => void> {
  const folder = dataPath("drydock", "locks");
  try {
    return await lockPath(folder, path, signal);
  } catch (cause) {
    if (signal?.aborted || !codeOf(cause)) throw cause;
    const message = `${folder} cannot be written (${messageOf(cause)}), so nothing was changed. ${adviceFor(cause)}`;
    throw Object.assign(writeError("failed", message, { cause }), { lockIsUnwritable: true });
  }
}

/**
 * Runs `work` while no pi changes anything at or under `path`. It is not re-entrant: `work` must not start a transaction
 * or an edit there. It may update stores.
 */
export async function withTreeLock<T>(path: string, options: LockOptions, work: () => T | Promise<T>): Promise<T> {
  const real = realPath(path);
  const release = await lock(real, options.signal);
  let wider: Journal | undefined;
  try {
    // A running transaction holds its lock, so these belong to none.
    const left = openJournals((root) => isInside(root, real) || isInside(real, root));
    wider = left.find(({ root }) => !isInside(real, root));
    if (!wider) {
      for (const journal of left) {
        const outcome = journal.phase === "done" ? "finished" : "taken back";
        options.onRecovery({ root: journal.root, label: journal.label, outcome, kept: await closeOrExplain(journal) });
      }
      return await work();
    }
  } finally {
    release();
  }
  return withTreeLock(wider.root, options, work);
}
