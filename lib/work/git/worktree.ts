import { strictestSandbox } from "../sandbox/state.ts";
import { git, tryGit } from "./git.ts";

/** `git worktree add` with these options. If the files cannot be checked out, no worktree is left. */
export async function checkOutWorktree(repo: string, options: string[], path: string, commit: string): Promise<void> {
  const args = ["--quiet", ...options, "--", path, commit];
  if (strictestSandbox().mode === "off") return void (await git(repo, ["worktree", "add", ...args]));
  // A confined git may not change the list of worktrees, so the step that runs filters is a call of its own.
  await git(repo, ["worktree", "add", "--no-checkout", ...args]);
  try {
    await git(path, ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"], { writes: [path] });
  } catch (error) {
    await tryGit(repo, ["worktree", "remove", "--force", path]);
    throw error;
  }
}

/** A mixed `git reset`, as two calls: a git that may run a lane's filters cannot move a branch. */
export async function resetWorktree(path: string, commit: string): Promise<void> {
  await git(path, ["update-ref", "HEAD", commit]);
  await git(path, ["reset", "--quiet", "--", "."]);
}
