import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { realPath, tryLstat } from "../../base/paths.ts";
import { gitFoldersOf } from "../sandbox/project.ts";
import { git, tryGit } from "./git.ts";

/** A file that Git LFS cannot get stays a pointer, as it is in the user's checkout. */
export const LFS_MAY_LACK_FILES = { GIT_LFS_SKIP_DOWNLOAD_ERRORS: "1" };

/** `git worktree add` with these options. If the files cannot be checked out, no worktree is left. */
export async function checkOutWorktree(
  repo: string,
  options: string[],
  path: string,
  commit: string,
  signal?: AbortSignal,
): Promise<void> {
  // A confined git may not change the list of worktrees, so the step that runs filters is a call of its own.
  // Only that step can be stopped: killed halfway, this one would leave the worktree locked.
  await git(repo, ["worktree", "add", "--no-checkout", "--quiet", ...options, "--", path, commit]);
  try {
    await shareGitCryptKeys(path);
    const checkOut = ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"];
    await git(path, checkOut, { writes: [path], env: LFS_MAY_LACK_FILES, signal });
  } catch (error) {
    await tryGit(repo, ["worktree", "remove", "--force", path]);
    throw error;
  }
}

/** git-crypt looks for its keys in the worktree's own git folder. With a link, `git-crypt lock` leaves no copy. */
async function shareGitCryptKeys(worktree: string): Promise<void> {
  const folders = gitFoldersOf(realPath(worktree));
  if (folders && tryLstat(join(folders.common, "git-crypt"))) {
    await symlink("../../git-crypt", join(folders.own, "git-crypt"));
  }
}

/** A mixed `git reset`, as two calls: a git that may run a lane's filters cannot move a branch. */
export async function resetWorktree(path: string, commit: string): Promise<void> {
  await git(path, ["update-ref", "HEAD", commit]);
  await git(path, ["reset", "--quiet", "--", "."]);
}
