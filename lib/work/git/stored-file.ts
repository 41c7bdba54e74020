// What git has of one file, and so could bring back.
import { basename, dirname } from "node:path";
import { tryGit } from "./git.ts";

const REVISION = { index: ":0", "last commit": "HEAD" };

type Place = keyof typeof REVISION;

/**
 * Compares the file's content, since `git status` skips files marked `assume-unchanged`. `filters` lets git run the
 * filter programs that the repository's config names.
 */
export async function isStoredIn(place: Place, path: string, filters: boolean): Promise<boolean> {
  const [folder, name] = [dirname(path), basename(path)];
  const [stored, now] = await Promise.all([
    tryGit(folder, ["rev-parse", "--quiet", "--verify", `${REVISION[place]}:./${name}`]),
    tryGit(folder, ["hash-object", ...(filters ? [] : ["--no-filters"]), "--", name]),
  ]);
  return stored.code === 0 && stored.stdout === now.stdout;
}

/** Nothing for a file that is not committed or in no repository. */
export async function committedText(path: string): Promise<string | undefined> {
  const { code, stdout } = await tryGit(dirname(path), ["cat-file", "blob", `HEAD:./${basename(path)}`]);
  return code === 0 ? stdout : undefined;
}
