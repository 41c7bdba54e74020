// git commits a folder that has its own `.git` as a pointer. Unless it is a submodule, nobody can follow that pointer.
import { splitNul, tryGit } from "../../work/git/git.ts";

/** Those of `folders` that `.gitmodules` does not list. `tree` reads that file from a tree instead of the disk. */
export async function notSubmodules(root: string, folders: string[], tree?: string): Promise<string[]> {
  if (folders.length === 0) return [];
  const source = tree ? `--blob=${tree}:.gitmodules` : "--file=.gitmodules";
  const { stdout } = await tryGit(root, ["config", source, "--null", "--get-regexp", "^submodule\\..*\\.path$"]);
  const listed = new Set(splitNul(stdout).map((entry) => entry.slice(entry.indexOf("\n") + 1)));
  return folders.filter((folder) => !listed.has(folder));
}

export const NESTED_REPOSITORY_ADVICE =
  "To commit its files, move its .git folder away. Or add it with `git submodule add`, or list it in .gitignore.";
