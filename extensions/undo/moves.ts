// Makes a list of changes shorter to read: a move is one entry, and a folder is implied by what is in it.
import { basename } from "node:path";
import type { ByteString } from "../../lib/base/byte-string.ts";
import { foldersOf } from "../../lib/work/checkpoints/restore-plan.ts";
import type { PathChange, State } from "../../lib/work/checkpoints/types.ts";
import { isFolderChange } from "./names.ts";

export type Moved<T> = T & { movedFrom?: ByteString };

/** Drops each folder that was made or removed along with something in it. `others` are paths that are listed elsewhere. */
export function withoutImpliedFolders<T extends PathChange>(changes: T[], others: ByteString[] = []): T[] {
  const parents = new Set([...changes.map(({ path }) => path), ...others].flatMap(foldersOf));
  return changes.filter((it) => !(isFolderChange(it) && it.before.kind !== it.after.kind && parents.has(it.path)));
}

/** Joins a removed file and a new one of the same bytes and mode. Among several, one of the same name is preferred. */
export function withMoves<T extends PathChange>(changes: T[]): Moved<T>[] {
  const sources = new Map<T, T>();
  const paired = new Set<T>();
  for (const byName of [true, false]) {
    const keyOf = (path: string, state: State): string | undefined =>
      state.kind === "file" ? `${state.sha256} ${state.mode} ${byName ? basename(path) : ""}` : undefined;
    const removed = changes.filter((it) => it.after.kind === "absent" && it.before.kind === "file" && !paired.has(it));
    const waiting = Map.groupBy(removed, ({ path, before }) => keyOf(path, before));
    for (const change of changes.filter((it) => it.before.kind === "absent" && !sources.has(it))) {
      const source = waiting.get(keyOf(change.path, change.after))?.pop();
      if (!source || source.path === change.path) continue;
      sources.set(change, source);
      paired.add(source);
    }
  }
  return changes.filter((it) => !paired.has(it)).map((it) => ({ ...it, movedFrom: sources.get(it)?.path }));
}
