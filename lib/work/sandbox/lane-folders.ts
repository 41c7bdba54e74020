// Where lanes' worktrees lie, and which checkout each belongs to.
import { constants } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { mayAccess, realPath, tryLstat } from "../../base/paths.ts";
import { WORKTREES_SUFFIX } from "./state.ts";

/** Holds the worktrees of a checkout whose parent folder is read-only, under that checkout's whole path. */
function spareRoot(): string {
  return join(realPath(homedir()), ".drydock-worktrees");
}

/** Both places where a checkout's worktrees may be: beside it, and in the home folder. */
export function worktreeFolders(checkout: string): [beside: string, spare: string] {
  return [checkout + WORKTREES_SUFFIX, join(spareRoot(), checkout.replace(/^(\w):/, "$1") + WORKTREES_SUFFIX)];
}

/** The folder in which a checkout's new worktrees are made. */
export function worktreesFolder(checkout: string): string {
  const [beside, spare] = worktreeFolders(checkout);
  return mayAccess(tryLstat(beside) ? beside : dirname(beside), constants.W_OK | constants.X_OK) ? beside : spare;
}

/** The checkout that a lane's worktree was made from. Nothing for any other folder. */
export function mainCheckoutOf(worktree: string): string | undefined {
  const folder = dirname(worktree);
  if (!folder.endsWith(WORKTREES_SUFFIX)) return undefined;
  const stem = folder.slice(0, -WORKTREES_SUFFIX.length);
  const spare = spareRoot();
  const checkout = stem.startsWith(spare + sep) ? stem.slice(spare.length) : stem;
  return tryLstat(join(checkout, ".git")) ? checkout : undefined;
}

/** Starts the name of a worktree that holds someone else's code. A lane's slug has no underscore. */
export const UNTRUSTED_PREFIX = "untrusted_";

/** It goes by the folder's name, which no command in it can change. */
export function isUntrustedRoot(laneRoot: string | undefined): boolean {
  return !!laneRoot && basename(laneRoot).startsWith(UNTRUSTED_PREFIX) && dirname(laneRoot).endsWith(WORKTREES_SUFFIX);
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
