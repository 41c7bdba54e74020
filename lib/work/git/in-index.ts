// What git's index has of one file, and so could bring back.
import { basename, dirname } from "node:path";
import { tryGit } from "./git.ts";

/**
 * Compares the file's content with the index, since `git status` skips files marked `assume-unchanged`. `filters` lets
 * git run the filter programs that the repository's config names.
 */
export async function isInIndex(path: string, filters: boolean): Promise<boolean> {
  const [folder, name] = [dirname(path), basename(path)];
  const [stored, now] = await Promise.all([
    tryGit(folder, ["rev-parse", "--quiet", "--verify", `:0:./${name}`]),
    tryGit(folder, ["hash-object", ...(filters ? [] : ["--no-filters"]), "--", name]),
  ]);
  return stored.code === 0 && stored.stdout === now.stdout;
}

/** Nothing for a file that is untracked or in no repository. */
export async function textInIndex(path: string): Promise<string | undefined> {
  const { code, stdout } = await tryGit(dirname(path), ["cat-file", "blob", `:0:./${basename(path)}`]);
  return code === 0 ? stdout : undefined;
}
