// Which runs an undo, a redo or a diff is about.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../lib/session/dock.ts";
import { checkpointsOf } from "../../lib/work/checkpoints/checkpoints.ts";
import type { Checkpoint } from "../../lib/work/checkpoints/types.ts";

export type Undone = Checkpoint & Required<Pick<Checkpoint, "undone">>;

/** From every branch of the conversation, since the files have only one history. */
function allRuns(dock: Dock): Checkpoint[] {
  return checkpointsOf(dock, dock.ctx.sessionManager.getEntries());
}

/** A run that began before these entries has only its calls among them. */
export function runsAmong(dock: Dock, entries: SessionEntry[]): Checkpoint[] {
  return checkpointsOf(dock, entries, dock.ctx.sessionManager.getEntries());
}

export function isUndone(run: Checkpoint): run is Undone {
  return run.undone !== undefined;
}

/** The runs whose changes are in the files, oldest first. */
export function standingRuns(dock: Dock): Checkpoint[] {
  return allRuns(dock).filter((run) => !isUndone(run));
}

/** The runs of each undo that has not been redone, the oldest undo first. */
export function undos(dock: Dock): Undone[][] {
  const undone = allRuns(dock).filter(isUndone);
  const inOrder = undone.toSorted((a, b) => a.undone.time - b.undone.time);
  return [...Map.groupBy(inOrder, (run) => run.undone.time).values()];
}

/** Why there is no run to undo or show. */
export function whyNoRun(dock: Dock): string {
  if (undos(dock).length > 0) return "all of the agent's changes are undone. /redo brings the last back.";
  if (!dock.settings.undo.enabled) return "checkpoints are off. Set drydock.undo.enabled to true.";
  return "the agent has not changed a file in this conversation.";
}
