// Where a project and its git data are. A confined command can write the files that say so, so each claim is checked.
import { readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";

export interface GitFolders {
  /** This checkout's index and HEAD. */
  own: string;
  /** Objects, refs, hooks and config. In a linked worktree it belongs to the main checkout. */
  common: string;
}

const WORKTREES_SUFFIX = "-swarm";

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

/** The folder beside a checkout that holds its lanes' worktrees. */
export function worktreesFolder(checkout: string): string {
  return checkout + WORKTREES_SUFFIX;
}

/** The checkout that a lane's worktree was made from. Nothing for any other folder. */
export function mainCheckoutOf(worktree: string): string | undefined {
  const folder = dirname(worktree);
  const checkout = folder.slice(0, -WORKTREES_SUFFIX.length);
  return folder === worktreesFolder(checkout) && tryLstat(join(checkout, ".git")) ? checkout : undefined;
}

/** The path in the user's checkout that a path in a lane's worktree is a copy of. Any other path stays as it is. */
export function inCheckout(path: string): string {
  if (!path.includes(WORKTREES_SUFFIX)) return path;
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    const checkout = mainCheckoutOf(folder);
    if (checkout) return checkout + path.slice(folder.length);
  }
  return path;
}

/** The lane's worktree that a folder lies in, by its spelling or its real path. It goes by names that no lane can change. */
export function enclosingLaneRoot(folder: string): string | undefined {
  for (const path of [resolve(folder), realPath(folder)]) {
    if (!path.includes(WORKTREES_SUFFIX)) continue;
    const parts = path.split(sep);
    const worktree = parts.map((_, at) => parts.slice(0, at + 1).join(sep)).find((it) => it && mainCheckoutOf(it));
    if (worktree) return realPath(worktree);
  }
  return undefined;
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
