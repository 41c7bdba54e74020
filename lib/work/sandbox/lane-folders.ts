// Where lanes' worktrees lie, and which checkout each belongs to.
import { dirname, join, resolve, sep } from "node:path";
import { realPath, tryLstat } from "../../base/paths.ts";

const WORKTREES_SUFFIX = "-swarm";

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
