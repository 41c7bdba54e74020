// Tells the agent's work from the user's, by the record. With the undo feature off, nothing is known to be the agent's.
import type { ByteString } from "../../base/byte-string.ts";
import type { Dock } from "../../session/dock.ts";
import { diskPath, readContent, readRegular, sha256Of } from "./contents.ts";
import { partsIn, stepsOf } from "./entries.ts";
import type { Step } from "./overlap.ts";

/** From every branch of the conversation, since the files stay when it goes back. */
function allSteps(dock: Dock, ofRuns: boolean): Step[] {
  const parts = partsIn(dock.ctx.sessionManager.getEntries()).filter(({ run }) => run || !ofRuns);
  return parts.flatMap((part) => stepsOf(part) ?? []);
}

/** Gives the test of whether the agent may have changed a path: itself, or a folder round it that is not looked into. */
export function touchedTest(dock: Dock): (path: ByteString) => boolean {
  const steps = allSteps(dock, true);
  const paths = new Set(steps.map(({ path }) => path));
  const closed = steps.filter(({ before, after }) => [before, after].some((it) => it.kind === "unheld" && it.folder));
  return (path) => paths.has(path) || closed.some((folder) => path.startsWith(`${folder.path}/`));
}

/**
 * Whether the file holds just what a call of the agent, or one of our features, left there. The user's earlier work may
 * be part of that. What changed while a job ran in the background does not count.
 */
export function isOwnContent(dock: Dock, path: ByteString): boolean {
  const made = allSteps(dock, false).filter((step) => step.path === path && !step.background);
  const bytes = made.length > 0 ? readRegular(diskPath(path)) : undefined;
  const sha256 = bytes && sha256Of(bytes);
  return made.some(({ after }) => after.kind === "file" && after.sha256 === sha256);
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
  for (const step of steps.toSorted((a, b) => b.to - a.to)) {
    if (step.path !== at || !holds(step.after, sha256)) continue;
    found = true;
    if (step.before.kind === "unheld") return undefined;
    if (step.before.kind === "file") sha256 = step.before.sha256;
    else {
      // A file that was only moved here still holds what it held under its old name.
      const source = steps.find((it) => it.to === step.to && it.after.kind === "absent" && holds(it.before, sha256));
      if (!source) return Buffer.alloc(0);
      at = source.path;
    }
  }
  return found ? readContent(sha256) : undefined;
}
