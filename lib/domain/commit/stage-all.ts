import { git, splitNul } from "../../work/git/git.ts";
import { dependencyFolders, listPaths, refuseConflicts } from "./staged.ts";

/**
 * The files that `stageAll` would stage. Conflicts and `node_modules` are refused here, before the index has changed.
 */
export async function unstagedFiles(root: string, signal?: AbortSignal): Promise<string[]> {
  // `git add` would mark a conflict as resolved, markers and all.
  await refuseConflicts(root);
  const [added, changed] = await Promise.all([
    git(root, ["ls-files", "-z", "--others", "--exclude-standard"], { signal }).then(splitNul),
    git(root, ["diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", "-z"], { signal }).then(splitNul),
  ]);
  const folders = dependencyFolders(added);
  if (folders.length > 0)
    throw new Error(`${listPaths(folders)} is not ignored. Add it to .gitignore; nothing was staged.`);
  return [...changed, ...added];
}

export async function stageAll(root: string, signal?: AbortSignal): Promise<void> {
  await git(root, ["add", "--all"], { signal });
}
