import { git, splitNul } from "../../work/git/git.ts";
import { NESTED_REPOSITORY_ADVICE, notSubmodules } from "./nested-repositories.ts";
import { dependencyFolders, listPaths, refuseConflicts } from "./staged.ts";

/**
 * The files that `stageAll` would stage. Conflicts, `node_modules` and nested repositories are refused here, before the
 * index has changed, unless the caller will unstage them (`staysOut`).
 */
export async function unstagedFiles(
  root: string,
  signal?: AbortSignal,
  staysOut: (path: string) => boolean = () => false,
): Promise<string[]> {
  // `git add` would mark a conflict as resolved, markers and all.
  await refuseConflicts(root);
  const [untracked, changed] = await Promise.all([
    git(root, ["ls-files", "-z", "--others", "--exclude-standard"], { signal }).then(splitNul),
    git(root, ["diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", "-z"], { signal }).then(splitNul),
  ]);
  const added = untracked.filter((path) => !staysOut(path));
  const folders = dependencyFolders(added);
  if (folders.length > 0)
    throw new Error(`${listPaths(folders)} is not ignored. Add it to .gitignore; nothing was staged.`);
  // git lists an untracked repository as one folder, and all else as files.
  const repositories = added.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
  const nested = await notSubmodules(root, repositories);
  if (nested.length > 0) {
    throw new Error(
      `${listPaths(nested)} has its own .git, so git would commit a pointer and none of its files. Nothing was staged. ${NESTED_REPOSITORY_ADVICE}`,
    );
  }
  return [...changed, ...added];
}

export async function stageAll(root: string, signal?: AbortSignal): Promise<void> {
  await git(root, ["add", "--all"], { signal });
}
