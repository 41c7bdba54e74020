// Looking at a work tree through a scratch copy of its index, so that the user's own is never touched.
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { git, splitNul } from "./git.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi-drydock",
  GIT_AUTHOR_EMAIL: "pi-drydock@localhost",
  GIT_COMMITTER_NAME: "pi-drydock",
  GIT_COMMITTER_EMAIL: "pi-drydock@localhost",
};

/**
 * Gives `use` the environment of a scratch index that holds every file that is not ignored. With `"names"` new
 * files are only announced to git, and not even an object is added to the repository.
 */
export async function withPresentFiles<T>(
  root: string,
  depth: "names" | "content",
  use: (env: NodeJS.ProcessEnv, nestedRepos: string[]) => Promise<T>,
): Promise<T> {
  const [paths, untracked] = await Promise.all([
    git(root, ["rev-parse", "--git-path", "index", "--git-path", "objects"]),
    git(root, ["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  const [index, objects] = paths.split("\n").map((path) => resolve(root, path)) as [string, string];
  const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
  try {
    const env: NodeJS.ProcessEnv = { GIT_INDEX_FILE: join(scratch, "index") };
    // git trusts an entry only if it is older than the index file, so the copy must keep its time.
    if (existsSync(index)) await cp(index, join(scratch, "index"), { preserveTimestamps: true });
    if (depth === "names") {
      env.GIT_OBJECT_DIRECTORY = join(scratch, "objects");
      env.GIT_ALTERNATE_OBJECT_DIRECTORIES = JSON.stringify(objects);
      await mkdir(env.GIT_OBJECT_DIRECTORY);
    }
    // An untracked repository inside this one is listed as a folder. It is no part of this one's change.
    const nested = splitNul(untracked).filter((path) => path.endsWith("/"));
    const pathspec = [".", ...nested.map((path) => `:(exclude,literal)${path}`)];
    const mode = depth === "names" ? ["--intent-to-add"] : [];
    await git(root, ["-c", "core.safecrlf=false", "add", "--all", "--sparse", ...mode, "--", ...pathspec], { env });
    return await use(
      env,
      nested.map((path) => path.slice(0, -1)),
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The present files as a tree object. */
export function snapshot(root: string): Promise<string> {
  return withPresentFiles(root, "content", (env) => git(root, ["write-tree"], { env }));
}

/** A commit that is on no branch, needs no identity of the user's and is never signed. */
export function commitTree(root: string, tree: string, parent: string, message: string): Promise<string> {
  return git(root, ["commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree], { env: IDENTITY });
}

export interface DiffStat {
  files: string[];
  added: number;
  removed: number;
}

export async function diffStat(root: string, from: string, to: string): Promise<DiffStat> {
  const stat: DiffStat = { files: [], added: 0, removed: 0 };
  for (const line of splitNul(await git(root, ["diff-tree", "-r", "-z", "--numstat", from, to]))) {
    const [added, removed, ...path] = line.split("\t");
    stat.files.push(path.join("\t"));
    stat.added += Number(added) || 0;
    stat.removed += Number(removed) || 0;
  }
  return stat;
}
