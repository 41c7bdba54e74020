// Where a project and its git data are. A confined command can write the files that say so, so each claim is checked.
import { readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";

export interface GitFolders {
  /** This checkout's index and HEAD. */
  own: string;
  /** Objects, refs, hooks and config. In a linked worktree it belongs to the main checkout. */
  common: string;
}

export function temporaryFolders(): string[] {
  return [...new Set([tmpdir(), "/tmp", "/var/tmp"].map((path) => realPath(path)))];
}

/** The checkout around a folder, or the folder. A repository of dotfiles does not make all of home the project. */
export function projectOf(cwd: string): string {
  const wide = [realPath(homedir()), ...temporaryFolders()];
  const start = realPath(cwd);
  for (let folder = start; !wide.some((it) => isInside(folder, it)); folder = dirname(folder)) {
    if (tryLstat(join(folder, ".git"))) return folder;
  }
  return start;
}

/**
 * Returns undefined if there is no repository, or if `.git` points to a git folder that does not point back to this
 * checkout.
 */
export function gitFoldersOf(root: string): GitFolders | undefined {
  const dotGit = join(root, ".git");
  if (tryLstat(dotGit)?.isDirectory()) return { own: dotGit, common: dotGit };
  const own = pathIn(dotGit, /^gitdir: (.+)/);
  if (!own) return undefined;
  const linked = basename(dirname(own)) === "worktrees" && pathIn(join(own, "gitdir"), /(.+)/) === dotGit;
  const submodule = !linked && pathIn(join(own, "config"), /^\s*worktree = (.+)/m) === root;
  const common = linked ? dirname(dirname(own)) : own;
  const isRepository = ["HEAD", "objects", "refs"].every((name) => tryLstat(join(common, name)));
  return (linked || submodule) && isRepository ? { own, common } : undefined;
}

function pathIn(file: string, pattern: RegExp): string | undefined {
  const entry = tryLstat(file);
  const path = entry?.isFile() && entry.size < 1 << 20 && readFileSync(file, "utf8").match(pattern)?.[1];
  return path ? realPath(resolve(dirname(file), path.trim())) : undefined;
}
