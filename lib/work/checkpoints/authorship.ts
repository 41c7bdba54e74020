// Tells the agent's work from the user's, by the record. With the undo feature off, nothing is known to be the agent's.
import { type ByteString, textOf } from "../../base/byte-string.ts";
import { isInside } from "../../base/paths.ts";
import type { Dock } from "../../session/dock.ts";
import { diskPath, readContent, readRegular, sha256Of } from "./contents.ts";
import { partsIn, stepsOf } from "./entries.ts";
import type { Step } from "./overlap.ts";
import { projectRoot } from "./watch.ts";

/** From every branch of the conversation, since the files stay when it goes back. */
function allSteps(dock: Dock, ofRuns: boolean): Step[] {
  const parts = partsIn(dock.ctx.sessionManager.getEntries()).filter(({ run }) => run || !ofRuns);
  return parts.flatMap((part) => stepsOf(part) ?? []);
}

/** Gives the test of whether the agent may have changed a path: itself, or a folder round it that is not looked into. */
export function touchedTest(dock: Dock): (path: ByteString) => boolean {
  return touchedTestOf(allSteps(dock, true));
}

function touchedTestOf(steps: Step[]): (path: ByteString) => boolean {
  const paths = new Set(steps.map(({ path }) => path));
  const closed = steps.filter(({ before, after }) => [before, after].some((it) => it.kind === "unheld" && it.folder));
  return (path) => paths.has(path) || closed.some((folder) => path.startsWith(`${folder.path}/`));
}

/**
 * Whether the record shows that no call has changed the file's content since this time. A command can give a file a new
 * time and leave its bytes, as `sed -i` with no match does.
 */
export function isUnchangedByCalls(dock: Dock, path: ByteString, since: number): boolean {
  const isWatched =
    dock.features.has("undo") && dock.settings.undo.enabled && isInside(projectRoot(dock), textOf(path));
  if (!isWatched || partsIn(dock.ctx.sessionManager.getEntries()).some(({ gaps }) => gaps.length > 0)) return false;
  return !touchedTestOf(allSteps(dock, false).filter(({ to }) => to >= since))(path);
}

/**
 * What the file held before the unbroken series of our own changes that led to its present content. It is empty if we
 * made the file. Nothing if the present content is not our own, or the earlier one is not held.
 */
export function contentBeforeOwnChanges(dock: Dock, path: ByteString): Buffer | undefined {
  const steps = allSteps(dock, false).filter((step) => !step.background);
  const bytes = steps.some((step) => step.path === path) ? readRegular(diskPath(path)) : undefined;
  if (!bytes) return undefined;
  const holds = (state: Step["after"], sha256: string): boolean => state.kind === "file" && state.sha256 === sha256;
  let [at, sha256, found] = [path, sha256Of(bytes), false];
  const newestFirst = steps.toSorted((a, b) => b.to - a.to);
  for (const step of newestFirst) {
    if (step.path !== at || !holds(step.after, sha256)) continue;
    found = true;
    if (step.before.kind === "unheld") return undefined;
    if (step.before.kind === "file") sha256 = step.before.sha256;
    else {
      // A file that was moved here, or taken away and brought back as by a stash, still holds what it held before.
      const source = newestFirst.find(
        (it) => it.to <= step.to && it.after.kind === "absent" && holds(it.before, sha256),
      );
      if (!source) return Buffer.alloc(0);
      at = source.path;
    }
  }
  return found ? readContent(sha256) : undefined;
}
