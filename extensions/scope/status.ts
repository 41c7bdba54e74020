// What a branch has changed, for `/scope branch`.
import { git, splitNul } from "../../lib/work/git/git.ts";

/** The paths that differ from HEAD. An untracked repository ends in a slash. */
export async function dirtyPaths(root: string): Promise<string[]> {
  const output = await git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return splitNul(output).map((line) => line.slice(3));
}

export async function pathsChangedBetween(root: string, from: string, to: string): Promise<string[]> {
  return splitNul(await git(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]));
}
