// The user may edit files, or have the model do so, at any moment of a journey.

import { junkAmong } from "../../lib/domain/junk.ts";
import { diffStat, snapshot } from "../../lib/work/git/snapshot.ts";
import type { Journey } from "./journey.ts";
import type { Run } from "./run.ts";

/**
 * The files of the work that now differ from `tree`. Junk counts only if the user has taken it in: tests and servers
 * write it all the time.
 */
export async function changedSince({ dock, journey }: Pick<Run, "dock" | "journey">, tree: string): Promise<string[]> {
  const { root } = journey;
  const { files } = await diffStat(root, tree, await snapshot(root));
  const junk = await junkAmong(root, files, dock.settings.scope.junk, "HEAD");
  const taken = Object.entries(journey.strays ?? {}).flatMap(([path, isYes]) => (isYes ? path : []));
  return files.filter((path) => (!junk.includes(path) || isAmong(taken, path)) && !wasUntracked(journey, path));
}

/** Whether a file was there before the work began, and the user has not taken it in. */
export function wasUntracked({ untracked }: Journey, path: string): boolean {
  return isAmong(untracked?.paths ?? [], path);
}

/** `paths` may name folders. */
export function isAmong(paths: string[], path: string): boolean {
  return paths.some((it) => `${path}/`.startsWith(`${it}/`));
}
