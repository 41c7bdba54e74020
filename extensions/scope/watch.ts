// Finds the out-of-scope changes of a call in the checkpoints' record.

import { relative } from "node:path";
import { textOf } from "../../lib/base/byte-string.ts";
import { relativeWithSlashes } from "../../lib/base/paths.ts";
import { junkFinder } from "../../lib/domain/junk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { netChanges } from "../../lib/work/checkpoints/state.ts";
import type { PathChange } from "../../lib/work/checkpoints/types.ts";
import { watchCall } from "../../lib/work/checkpoints/watch.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import type { Outcome } from "../../lib/work/gate/rule.ts";
import { gitFoldersOf } from "../../lib/work/sandbox/project.ts";
import { shortList, warn } from "./commits.ts";
import { cannotCompare, changedOutside, notCompared } from "./prompt.ts";
import { type Scope, scopeTest } from "./scope.ts";
import { type ChangeTests, isFolderChange, straysOf } from "./strays.ts";

/** Each call of the returned function describes what has changed since the one before. */
export async function watchTree(
  dock: Dock,
  scope: Scope,
  root: string,
  facts: Facts,
): Promise<(outcome: Outcome) => Promise<string>> {
  const watch = await watchCall(dock, facts, { root, thorough: true });
  if (watch.blind) throw new Error(cannotCompare(root, watch.blind));
  const tests = changeTests(dock, scope, root);
  let inBackground = facts.lane?.background === true;
  return async (outcome) => {
    const { spans, gaps } = await watch.after(outcome);
    const strays = netChanges(spans.flatMap((span) => straysOf(dock).add(root, span, tests)));
    const files = strays
      .filter((change) => !isFolderChange(change))
      .map((change) => `${relative(root, textOf(change.path))} (${howOf(change)})`)
      .sort();
    const notes = gaps.filter(({ why }) => why !== "outside").map(notCompared);
    for (const note of notes) warn(dock, facts, note);
    if (files.length > 0) {
      notes.push(changedOutside(files, scope.label, inBackground));
      warn(dock, facts, `Out of scope: ${shortList(files)}. /scope undo restores.`);
    }
    inBackground = true;
    return notes.join("\n");
  };
}

function howOf({ before, after }: PathChange): string {
  return after.kind === "absent" ? "deleted" : before.kind === "absent" ? "created" : "changed";
}

/** Building and installing write junk and caches wherever the scope is. That is no stray, unless it was moved there. */
function changeTests(dock: Dock, scope: Scope, root: string): ChangeTests {
  const inScope = scopeTest(scope, root);
  const junkIn = junkFinder(dock.settings.scope.junk);
  const inGit = gitFoldersOf(root) !== undefined;
  const isJunk = ({ path, before, after, ignored }: PathChange): boolean => {
    const isFolder = [before, after].some((it) => it.kind === "folder" || (it.kind === "unheld" && it.folder));
    return (
      (ignored === true || !inGit) &&
      junkIn(relativeWithSlashes(root, textOf(path)) + (isFolder ? "/" : "")) !== undefined
    );
  };
  const isOutside = (change: PathChange): boolean => {
    const { path, after, movedFrom } = change;
    if (inScope(textOf(path))) return false;
    if (movedFrom && inScope(textOf(movedFrom))) return true;
    const isCache = after.kind === "unheld" && after.folder === true && after.why === "ignored" && !movedFrom;
    return !isCache && !isJunk(change);
  };
  return { isOutside, isJunk };
}
