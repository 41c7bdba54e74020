// Where a project and its git data are. A confined command can write the files that say so, so each claim is checked.
import { readdirSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isInside, realPath, realPathOrSelf, tryLstat } from "../../base/paths.ts";

export interface GitFolders {
  /** This checkout's index and HEAD. */
  own: string;
  /** Objects, refs, hooks and config. In a linked worktree it belongs to the main checkout. */
  common: string;
}

/** Each takes several mounts for every command. */
const MAX_SUBMODULES = 50;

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
 * Returns undefined if there is no repository, or if `.git` is a link or a file that leads to one that is not this
 * checkout's.
 */
export function gitFoldersOf(root: string): GitFolders | undefined {
  const dotGit = join(root, ".git");
  if (tryLstat(dotGit)?.isDirectory()) return { own: dotGit, common: dotGit };
  const real = realPathOrSelf(dotGit);
  const own = tryLstat(real)?.isDirectory() ? real : pathIn(real, /^gitdir: (.+)/, root);
  if (!own) return undefined;
  const linked = basename(dirname(own)) === "worktrees" && pathIn(join(own, "gitdir"), /(.+)/) === real;
  const common = linked ? dirname(dirname(own)) : own;
  const isRepository = ["HEAD", "objects", "refs"].every((name) => tryLstat(join(common, name)));
  return isRepository && (linked || belongsTo(own, root)) ? { own, common } : undefined;
}

/** A submodule's repository names its checkout. A separate git folder names none, so it must be no other's, and not bare. */
function belongsTo(folder: string, root: string): boolean {
  const config = join(folder, "config");
  const named = pathIn(config, /^\s*worktree = (.+)/m);
  if (named) return named === root;
  if (isInside(folder, root)) return false;
  if (isInside(root, folder)) return true;
  const hasCheckout = basename(folder) === ".git" && readdirSync(dirname(folder)).length > 1;
  return !hasCheckout && /^\s*bare = false/m.test(textOf(config));
}

/** The repositories of a checkout's submodules, and of theirs. No link is followed. */
export function submoduleFolders(own: string): string[] {
  const found: string[] = [];
  const search = (folder: string): void => {
    if (found.length >= MAX_SUBMODULES || !tryLstat(folder)?.isDirectory()) return;
    if (tryLstat(join(folder, "HEAD"))?.isFile() && tryLstat(join(folder, "config"))?.isFile()) {
      found.push(folder);
      search(join(folder, "modules"));
    } else for (const name of readdirSync(folder)) search(join(folder, name));
  };
  search(join(own, "modules"));
  return found;
}

function textOf(file: string): string {
  const entry = tryLstat(file);
  return entry?.isFile() && entry.size < 1 << 20 ? readFileSync(file, "utf8") : "";
}

function pathIn(file: string, pattern: RegExp, from = dirname(file)): string | undefined {
  const path = textOf(file).match(pattern)?.[1];
  return path ? realPath(resolve(from, path.trim())) : undefined;
}
