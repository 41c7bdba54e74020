// A worktree for one use. It has no branch and no record: its name says which pi owns it.
import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readdir, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { realPath, withSlashes } from "../../base/paths.ts";
import { messageOf } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { git, tryGit } from "../git/git.ts";
import { checkOutWorktree } from "../git/worktree.ts";
import { thisPi } from "../process/records.ts";
import { type Identity, identify } from "../process/tree.mjs";
import { UNTRUSTED_PREFIX, worktreesFolder } from "../sandbox/lane-folders.ts";
import { withWorktreeLock } from "./create.ts";
import { addDependencies } from "./dependencies.ts";
import { removeFolder } from "./remove.ts";
import { applySetupSettings } from "./setup.ts";
import type { SetupContext } from "./setup-context.ts";
import { fillSubmodules } from "./submodules.ts";
import { fillUntrustedCopy } from "./untrusted.ts";

export interface TemporaryWorktree {
  /** The root of the user's checkout. */
  repo: string;
  commit: string;
  /** Set when the commit is someone else's: the commit that their change starts from. */
  untrustedSince?: string;
  label: string;
  signal: AbortSignal;
  log?(text: string): void;
}

/** The folder name of a temporary worktree. It cannot clash with a lane's, because slugs have no underscore. */
const NAME = /^(?:throwaway|untrusted)_(\d+)_[0-9a-f]{8}_\w{6}$/;

/** Gives `use` the real path of a worktree of that commit, ready to run, and removes it however `use` ends. */
export async function withTemporaryWorktree<T>(
  dock: Dock,
  options: TemporaryWorktree,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const { commit, untrustedSince, label, signal, log = () => {} } = options;
  const repo = realPath(options.repo);
  signal.throwIfAborted();
  const path = await withWorktreeLock(dock, async () => {
    await removeOrphans(repo, log);
    await mkdir(worktreesFolder(repo), { recursive: true, mode: 0o700 });
    const kind = untrustedSince ? UNTRUSTED_PREFIX : "throwaway_";
    return realPath(await mkdtemp(join(worktreesFolder(repo), kind + markOf(thisPi()))));
  });
  try {
    const site: SetupContext = { repo, path, label, signal, log, progress: () => {} };
    if (untrustedSince) await fillUntrustedCopy(site, commit, untrustedSince);
    else {
      await withWorktreeLock(dock, () => checkOutWorktree(repo, ["--detach"], path, commit, signal));
      signal.throwIfAborted();
      await applySetupSettings(dock, site, await addDependencies(site, await fillSubmodules(site)));
    }
    return await use(path);
  } finally {
    await dock.hold(removeFolder(path).then(() => withWorktreeLock(dock, () => unregisterWorktree(repo, path))));
  }
}

function markOf({ pid, start }: Identity): string {
  return `${pid}_${createHash("sha256").update(start).digest("hex").slice(0, 8)}_`;
}

/** Removes this folder from git's list of worktrees. The second `--force` is for one that a killed git left locked. */
async function unregisterWorktree(repo: string, path: string): Promise<void> {
  await tryGit(repo, ["worktree", "remove", "--force", "--force", path]);
  await rmdir(dirname(path)).catch(() => {});
}

/** Removes the temporary worktrees whose pi is gone, whether it left the folder, the entry in git's list, or both. */
async function removeOrphans(repo: string, log: SetupContext["log"]): Promise<void> {
  const folder = realPath(worktreesFolder(repo));
  const noted = (await git(repo, ["worktree", "list", "--porcelain"]))
    .split("\n")
    .filter((line) => line.startsWith(`worktree ${withSlashes(folder)}/`))
    .map((line) => basename(line));
  for (const name of new Set([...noted, ...(await readdir(folder).catch(() => []))])) {
    const pid = name.match(NAME)?.[1];
    if (!pid) continue;
    const owner = identify(Number(pid));
    if (owner && name.includes(`_${markOf(owner)}`)) continue;
    const path = join(folder, name);
    await removeFolder(path).catch((error: unknown) => log(`Could not remove ${path}: ${messageOf(error)}`));
    await unregisterWorktree(repo, path);
  }
}
