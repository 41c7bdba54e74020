// Compares the work tree before and after a call.
import { join } from "node:path";
import { junkFinder } from "../../lib/domain/junk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { type Commits, shortList, warn } from "./commits.ts";
import { changedOutside } from "./prompt.ts";
import { type Scope, scopeTest } from "./scope.ts";
import { changesBetween, type Snapshot, takeSnapshot, type WatchedTree } from "./snapshot.ts";
import { isUntouchedSince, outOfScopeChangesOf, recordChange, untouchedChanges } from "./undo.ts";

/**
 * Takes a first snapshot. Each call of the returned function takes another, and describes what changed since the one
 * before.
 */
export async function watchTree(
  dock: Dock,
  scope: Scope,
  root: string,
  facts: Facts,
  commits: Commits,
): Promise<() => Promise<string>> {
  const inScope = scopeTest(scope, root);
  const junkIn = junkFinder(dock.settings.scope.junk);
  const watched: WatchedTree = {
    root,
    outside: (path) => !inScope(join(root, path)),
    isJunk: (path) => !!junkIn(path),
  };
  // The last snapshot may be of another work tree. Stamps include inode numbers, so none of its copies is reused by
  // mistake.
  const shared = dock.service<{ last?: Snapshot }>("scope-look", () => ({}));
  const next = async (): Promise<Snapshot> => {
    shared.last = await takeSnapshot(watched, shared.last);
    return shared.last;
  };
  let before = await next();
  let intact = untouchedChanges(dock);
  let inBackground = false;
  return async () => {
    const after = await next();
    const told = (path: string): boolean => {
      const change = outOfScopeChangesOf(dock).get(join(root, path));
      return inBackground && change !== undefined && isUntouchedSince(change);
    };
    const changes = (await changesBetween(watched, before, after)).filter(({ path }) => !told(path));
    if (before.status && after.status) await commits.noteStaged(root, before.status.staged, after.status.staged);
    const files = changes.map(({ path, how }) => `${path} (${how})`);
    const note = files.length > 0 ? changedOutside(files, scope.label, inBackground) : "";
    for (const change of changes) recordChange(dock, root, change, intact);
    if (note) warn(dock, facts, `Out of scope: ${shortList(files)}. /scope undo restores.`);
    before = after;
    intact = untouchedChanges(dock);
    inBackground = true;
    return note;
  };
}
