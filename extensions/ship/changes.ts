// The user may edit files, or have the model do so, at any moment of a journey.

import { junkAmong } from "../../lib/domain/junk.ts";
import { diffStat, snapshot } from "../../lib/work/git/snapshot.ts";
import type { Run } from "./run.ts";

/** The files that now differ from `tree`. Junk does not count: tests and servers write it all the time. */
export async function changedSince({ dock, journey: { root } }: Run, tree: string): Promise<string[]> {
  const { files } = await diffStat(root, tree, await snapshot(root));
  const junk = await junkAmong(root, files, dock.settings.scope.junk, "HEAD");
  return files.filter((path) => !junk.includes(path));
}

/** `paths` may name folders. */
export function isAmong(paths: string[], path: string): boolean {
  return paths.some((it) => `${path}/`.startsWith(`${it}/`));
}
