// Changes the bytes of one existing file, under the same lock as a transaction. One rename needs no journal.
import { chmodSync, linkSync, lstatSync, readFileSync, renameSync, rmSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { toByteString } from "../../base/byte-string.ts";
import { realPath, tryLstat } from "../../base/paths.ts";
import { adviceFor, codeOf, copyOwner, removeLeftovers, temporaryIn, writeNewFile } from "../../base/replace-file.ts";
import { messageOf } from "../../base/text.ts";
import { changedMeanwhile, type Kept, writeError } from "./outcome.ts";
import { MODE_BITS } from "./state.ts";
import { applyUnderLock, replanning } from "./transaction.ts";
import { type LockOptions, withTreeLock } from "./tree-lock.ts";

export interface Rewrite {
  before: Buffer;
  /** Taken before the bytes were read. */
  stats: Stats;
  after: Buffer;
}

/** The folder takes no new file, or the file is a mount point. */
const NO_RENAME = ["EACCES", "EPERM", "EROFS", "EBUSY", "EXDEV"];

/** `plan` reads the file and gives its new bytes. It runs again if the file is saved meanwhile. Links are followed. */
export async function rewriteFile<T extends Rewrite>(
  path: string,
  options: LockOptions,
  plan: () => Promise<T>,
): Promise<T & { kept: Kept[] }> {
  const real = realPath(path);
  const rewrite = (): Promise<T & { kept: Kept[] }> =>
    replanning(async (kept) => {
      removeLeftovers(dirname(real));
      const planned = await plan();
      if (planned.stats.nlink > 1 || !replaceByRename(real, planned)) await writeInPlace(real, planned, kept);
      return { ...planned, kept };
    });
  try {
    return await withTreeLock(real, options, rewrite);
  } catch (error) {
    // With a read-only DATA no other pi can hold the lock either, and the file is still checked before it is replaced.
    if ((error as { lockIsUnwritable?: boolean }).lockIsUnwritable) return rewrite();
    throw error;
  }
}

async function writeInPlace(path: string, { before, stats, after }: Rewrite, kept: Kept[]): Promise<void> {
  const file = { kind: "file", mode: stats.mode & MODE_BITS } as const;
  const change = {
    path: toByteString(basename(path)),
    from: { ...file, bytes: before },
    to: { ...file, bytes: after },
  };
  await applyUnderLock({ root: dirname(path), cwd: dirname(path), label: "edit", inPlace: true }, [change], kept);
}

function isUnchanged(path: string, { stats }: Rewrite): boolean {
  const now = tryLstat(path);
  return now?.ino === stats.ino && now.size === stats.size && now.mtimeMs === stats.mtimeMs && now.mode === stats.mode;
}

/** False if the file system has no hard links. */
function addName(path: string, name: string): boolean {
  try {
    linkSync(path, name);
    return true;
  } catch {
    return false;
  }
}

/** False if the file has to be written in place. */
function replaceByRename(path: string, planned: Rewrite): boolean {
  const [fresh, old] = [temporaryIn(dirname(path)), temporaryIn(dirname(path))];
  const holdsBefore = (file: string): boolean => readFileSync(file).equals(planned.before);
  let saved: boolean;
  try {
    writeNewFile(fresh, planned.after, false);
    if (!copyOwner(fresh, planned.stats)) return false;
    chmodSync(fresh, planned.stats.mode & MODE_BITS);
    const { ino } = lstatSync(fresh);
    // Under a second name the old file outlives the rename, so that a save which slips in before it can be put back.
    const isHeld = addName(path, old);
    saved = !(isHeld || holdsBefore(path)) || !isUnchanged(path, planned);
    if (!saved) {
      renameSync(fresh, path);
      saved = isHeld && !holdsBefore(old);
      if (saved && tryLstat(path)?.ino === ino) renameSync(old, path);
    }
  } catch (cause) {
    if (NO_RENAME.includes(codeOf(cause))) return false;
    throw writeError("failed", `Writing failed (${messageOf(cause)}). ${adviceFor(cause)}`, { cause });
  } finally {
    for (const file of [fresh, old].filter(tryLstat)) rmSync(file, { force: true });
  }
  if (saved) throw changedMeanwhile(toByteString(basename(path)));
  return true;
}
