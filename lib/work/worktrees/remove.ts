import { existsSync } from "node:fs";
import { chmod, readdir, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { tryLstat } from "../../base/paths.ts";
import { codeSpan, listSome } from "../../base/text.ts";
import { git, revParse, tryGit } from "../git/git.ts";
import { forgetWorktree, type Worktree, type WorktreeState } from "./records.ts";

/** Why removing this worktree and its branch would lose something, if it would. */
export async function reasonToKeep(state: WorktreeState): Promise<string | undefined> {
  const { worktree, tree, changes, merged, unseen } = state;
  if (worktree.filling) return undefined;
  if (changes.files.length > 0 && !merged) return "its changes are not merged";
  if (!tree && existsSync(worktree.path)) return "git can no longer read its folder";
  if (unseen.length > 0) return `it holds files that git does not see (${listSome(unseen.map(codeSpan), 5)})`;
  const tip = await revParse(worktree.repo, `refs/heads/${worktree.branch}`);
  if (!tip || tip === worktree.base) return undefined;
  const tipIsMerged = (await revParse(worktree.repo, `${tip}^{tree}`)) === worktree.mergedTree;
  return tipIsMerged ? undefined : "its branch has commits that are not merged";
}

export async function removeWorktree({ worktree }: { worktree: Worktree }): Promise<void> {
  const { repo, path, branch } = worktree;
  await removeFolder(path);
  // This removes the folder from git's list of worktrees. It fails if the user has pruned the entry already.
  await tryGit(repo, ["worktree", "remove", "--force", "--force", path]);
  if (await revParse(repo, `refs/heads/${branch}`)) await git(repo, ["branch", "--quiet", "-D", branch]);
  await forgetWorktree(worktree);
  await rmdir(dirname(path)).catch(() => {});
}

/** Follows no link. Some package managers leave folders read-only, and so may a lane. */
export async function removeFolder(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES" || !tryLstat(path)?.isDirectory()) throw error;
    await makeWritable(path);
    await rm(path, { recursive: true, force: true });
  }
}

async function makeWritable(folder: string): Promise<void> {
  // The removal that failed may still be taking other folders away.
  await chmod(folder, 0o700).catch(() => {});
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}
