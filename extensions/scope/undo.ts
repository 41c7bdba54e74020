// The out-of-scope changes of this conversation, and taking them back.
import { chmod, mkdir, mkdtemp, rm, rmdir, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { realPath, tryLstat } from "../../lib/base/paths.ts";
import { messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { git } from "../../lib/work/git/git.ts";
import { type Change, stampOf } from "./snapshot.ts";

export interface OutOfScopeChange extends Change {
  root: string;
  /** The file's stamp as the command left it. */
  left: string;
}

/** By absolute path. */
export function outOfScopeChangesOf(dock: Dock): Map<string, OutOfScopeChange> {
  return dock.service("scope-strays", () => new Map<string, OutOfScopeChange>());
}

export function isUntouchedSince({ root, path, left }: OutOfScopeChange): boolean {
  return stampOf(tryLstat(join(root, path))) === left;
}

/** The changed files that nobody has touched since the command that changed them. */
export function untouchedChanges(dock: Dock): Set<OutOfScopeChange> {
  return new Set([...outOfScopeChangesOf(dock).values()].filter(isUntouchedSince));
}

/**
 * If several commands in a row change a file, undo goes back to before the first, provided that the file was still
 * `intact` when this command began.
 */
export function recordChange(dock: Dock, root: string, change: Change, intact: Set<OutOfScopeChange>): void {
  const changes = outOfScopeChangesOf(dock);
  const path = join(root, change.path);
  const known = changes.get(path);
  const left = stampOf(tryLstat(path));
  const earlier = known && (intact.has(known) || known.left === left) ? known.earlier : change.earlier;
  if (earlier.stamp === "" && left === "") changes.delete(path);
  else changes.set(path, { ...change, earlier, root, left });
}

/** Why a file cannot be restored, if so. */
export function whyNotRestorable(change: OutOfScopeChange): string | undefined {
  const { stamp, copy, blob } = change.earlier;
  if (!tryLstat(change.root)) return "its work tree is gone";
  if (!isUntouchedSince(change)) return "changed again since";
  return stamp === "" || copy || blob ? undefined : "no copy was kept";
}

/** Gives the reason for each file that stays as it is. The user's index and commits are not touched. */
export async function restore(changes: OutOfScopeChange[]): Promise<Map<OutOfScopeChange, string>> {
  const failed = new Map<OutOfScopeChange, string>();
  const attempt = async (some: OutOfScopeChange[], step: () => Promise<void>): Promise<void> => {
    await step().catch((error) => {
      for (const change of some) failed.set(change, messageOf(error));
    });
  };
  // New files go first: one may stand where a folder was.
  const inOrder = changes.toSorted((a, b) => Number(b.earlier.stamp === "") - Number(a.earlier.stamp === ""));
  for (const change of inOrder) await attempt([change], () => replace(change));
  const committed = changes.filter((change) => change.earlier.blob && !failed.has(change));
  for (const [root, some] of Map.groupBy(committed, ({ root }) => root))
    await attempt(some, () => checkOut(root, some));
  return failed;
}

async function replace({ root, path, earlier: { copy, blob } }: OutOfScopeChange): Promise<void> {
  const file = join(root, path);
  if (realPath(dirname(file)) !== dirname(file)) throw new Error("its folder is now a link");
  if (tryLstat(file)?.isDirectory()) await rmdir(file);
  if (blob) return;
  await rm(file, { force: true });
  if (!copy) return;
  await mkdir(dirname(file), { recursive: true });
  if (copy.link) return symlink(copy.bytes, file);
  await writeFile(file, copy.bytes, { mode: copy.mode });
  await chmod(file, copy.mode);
}

async function checkOut(root: string, changes: OutOfScopeChange[]): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
  try {
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    const input = changes.map(({ path, earlier: { blob } }) => `${blob?.mode} ${blob?.id}\t${path}\0`).join("");
    await git(root, ["update-index", "-z", "--index-info"], { env, input });
    await git(root, ["checkout-index", "--all", "--force"], { env, writes: [root] });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
