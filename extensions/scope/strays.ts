// The out-of-scope changes of this conversation, and taking them back.
import { chmod, mkdir, mkdtemp, rm, rmdir, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { realPath, tryLstat } from "../../lib/base/paths.ts";
import { messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { git } from "../../lib/work/git/git.ts";
import { type Change, stampOf } from "./look.ts";

export interface Stray extends Change {
  root: string;
  /** The file's stamp as the command left it. */
  left: string;
}

/** By absolute path. */
export function straysOf(dock: Dock): Map<string, Stray> {
  return dock.service("scope-strays", () => new Map<string, Stray>());
}

export function isAsLeft({ root, path, left }: Stray): boolean {
  return stampOf(tryLstat(join(root, path))) === left;
}

/** The strays that nobody has touched since their command. */
export function intactStrays(dock: Dock): Set<Stray> {
  return new Set([...straysOf(dock).values()].filter(isAsLeft));
}

/** Several commands in a row go back to before the first, if its stray was still `intact` when this one began. */
export function remember(dock: Dock, root: string, change: Change, intact: Set<Stray>): void {
  const strays = straysOf(dock);
  const path = join(root, change.path);
  const known = strays.get(path);
  const left = stampOf(tryLstat(path));
  const earlier = known && (intact.has(known) || known.left === left) ? known.earlier : change.earlier;
  if (earlier.stamp === "" && left === "") strays.delete(path);
  else strays.set(path, { ...change, earlier, root, left });
}

/** Why a file cannot be restored, if so. */
export function obstacle(stray: Stray): string | undefined {
  const { stamp, copy, blob } = stray.earlier;
  if (!tryLstat(stray.root)) return "its work tree is gone";
  if (!isAsLeft(stray)) return "changed again since";
  return stamp === "" || copy || blob ? undefined : "no copy was kept";
}

/** Gives the reason for each file that stays as it is. The user's index and commits are not touched. */
export async function restore(strays: Stray[]): Promise<Map<Stray, string>> {
  const failed = new Map<Stray, string>();
  const attempt = async (some: Stray[], step: () => Promise<void>): Promise<void> => {
    await step().catch((error) => {
      for (const stray of some) failed.set(stray, messageOf(error));
    });
  };
  // New files go first: one may stand where a folder was.
  const inOrder = strays.toSorted((a, b) => Number(b.earlier.stamp === "") - Number(a.earlier.stamp === ""));
  for (const stray of inOrder) await attempt([stray], () => replace(stray));
  const committed = strays.filter((stray) => stray.earlier.blob && !failed.has(stray));
  for (const [root, some] of Map.groupBy(committed, ({ root }) => root))
    await attempt(some, () => checkOut(root, some));
  return failed;
}

async function replace({ root, path, earlier: { copy, blob } }: Stray): Promise<void> {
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

async function checkOut(root: string, strays: Stray[]): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
  try {
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    const input = strays.map(({ path, earlier: { blob } }) => `${blob?.mode} ${blob?.id}\t${path}\0`).join("");
    await git(root, ["update-index", "-z", "--index-info"], { env, input });
    await git(root, ["checkout-index", "--all", "--force"], { env, writes: [root] });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
