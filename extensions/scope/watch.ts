// Compares the work tree before and after a call.
import { join } from "node:path";
import { junkFinder } from "../../lib/domain/junk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { brief, type Commits, warn } from "./commits.ts";
import { changesBetween, type Look, look, type Watched } from "./look.ts";
import { changedOutside } from "./prompt.ts";
import { type Scope, scopeTest } from "./scope.ts";
import { intactStrays, isAsLeft, remember, straysOf } from "./strays.ts";

/** Takes the first look. Each use of the result takes another, and tells what changed since the last. */
export async function watchTree(
  dock: Dock,
  scope: Scope,
  root: string,
  facts: Facts,
  commits: Commits,
): Promise<() => Promise<string>> {
  const inScope = scopeTest(scope, root);
  const junkIn = junkFinder(dock.settings.scope.junk);
  const watched: Watched = { root, outside: (path) => !inScope(join(root, path)), isJunk: (path) => !!junkIn(path) };
  // Stamps hold inode numbers, so a look at another work tree lends nothing wrong.
  const shared = dock.service<{ last?: Look }>("scope-look", () => ({}));
  const next = async (): Promise<Look> => {
    shared.last = await look(watched, shared.last);
    return shared.last;
  };
  let before = await next();
  let intact = intactStrays(dock);
  let inBackground = false;
  return async () => {
    const after = await next();
    const told = (path: string): boolean => {
      const stray = straysOf(dock).get(join(root, path));
      return inBackground && stray !== undefined && isAsLeft(stray);
    };
    const changes = (await changesBetween(watched, before, after)).filter(({ path }) => !told(path));
    if (before.status && after.status) await commits.noteStaged(root, before.status.staged, after.status.staged);
    const files = changes.map(({ path, how }) => `${path} (${how})`);
    const note = files.length > 0 ? changedOutside(files, scope.label, inBackground) : "";
    for (const change of changes) remember(dock, root, change, intact);
    if (note) warn(dock, facts, `Out of scope: ${brief(files)}. /scope undo restores.`);
    before = after;
    intact = intactStrays(dock);
    inBackground = true;
    return note;
  };
}
