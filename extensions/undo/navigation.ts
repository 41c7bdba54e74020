// Offers to take the files along when /tree or /fork moves the conversation.
import { setImmediate } from "node:timers/promises";
import type { SessionBeforeForkEvent, SessionEntry, SessionTreeEvent } from "@earendil-works/pi-coding-agent";
import { messageOf, stripControls } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { runLongCommand } from "../../lib/ui/long-command.ts";
import { say } from "../../lib/ui/presenter.ts";
import { checkpointsOf } from "../../lib/work/checkpoints/checkpoints.ts";
import type { Checkpoint } from "../../lib/work/checkpoints/types.ts";
import { saysUndone, tellModel } from "./notice.ts";
import { isUndone, runsAmong, undos } from "./runs.ts";
import { takeBack } from "./take-back.ts";

/** The entries on the way to `leaf` that are not on the way to `other`. */
function entriesOnlyOn({ ctx }: Dock, leaf: string | null, other: string | null): SessionEntry[] {
  const branchOf = (id: string | null): SessionEntry[] => (id ? ctx.sessionManager.getBranch(id) : []);
  const shared = new Set(branchOf(other).map(({ id }) => id));
  return branchOf(leaf).filter(({ id }) => !shared.has(id));
}

export function afterTree(dock: Dock, { oldLeafId, newLeafId }: SessionTreeEvent): Promise<void> {
  async function follow(): Promise<void> {
    // The terminal draws the conversation anew when this event has ended, which would wipe what we say.
    await setImmediate();
    if (dock.closing.aborted) return;
    try {
      await offerUndo(dock, entriesOnlyOn(dock, oldLeafId, newLeafId), true);
      if (!dock.closing.aborted) await offerRedo(dock);
    } finally {
      if (!dock.closing.aborted) tellOfMissingRuns(dock);
    }
  }
  return runLongCommand(dock, follow());
}

/** The new conversation would wipe an error off the screen, so the user gets it in a dialog. */
export async function beforeFork(dock: Dock, event: SessionBeforeForkEvent): Promise<{ cancel: true } | undefined> {
  const { sessionManager } = dock.ctx;
  const target = sessionManager.getEntry(event.entryId);
  if (!target) return undefined;
  const kept = event.position === "at" ? target.id : target.parentId;
  try {
    await offerUndo(dock, entriesOnlyOn(dock, sessionManager.getLeafId(), kept), false);
    return undefined;
  } catch (error) {
    const agreed = await queueDialog(dock, undefined, (ui, signal) =>
      ui.confirm("The files could not be taken back. Fork all the same?", stripControls(messageOf(error)), {
        signal,
        risky: true,
      }),
    );
    return agreed ? undefined : { cancel: true };
  }
}

/** `unseen`: the conversation's present branch does not hold these entries. */
async function offerUndo(dock: Dock, leaving: SessionEntry[], unseen: boolean): Promise<void> {
  const runs = runsAmong(dock, leaving).filter((run) => !isUndone(run));
  if (runs.length === 0 || !dock.ctx.hasUI) return;
  const result = await takeBack(dock, { direction: "undo", runs, question: "Take the files back too?", unseen });
  if (result.ended !== "nothing" || result.lines.length === 0) return;
  await say(dock.ctx, ["No file can be taken back with the conversation.", ...result.lines].join("\n"), "warning");
}

/** The undone runs that the model of this branch takes to be in the files, since they were undone on another. */
function missingRuns(dock: Dock): Checkpoint[] {
  const branch = dock.ctx.sessionManager.getBranch();
  return checkpointsOf(dock, branch).filter((run) => isUndone(run) && !saysUndone(branch, run));
}

export function tellOfMissingRuns(dock: Dock): void {
  const missing = missingRuns(dock);
  if (missing.length > 0) tellModel(dock, "undo", missing, []);
}

async function offerRedo(dock: Dock): Promise<void> {
  const missing = missingRuns(dock);
  if (missing.length === 0 || !dock.ctx.hasUI) return;
  const ids = new Set(missing.map(({ id }) => id));
  // A redo brings back all of an undo, so none is offered that also took back calls which are not on this branch.
  const onBranch = new Set(dock.ctx.sessionManager.getBranch().map(({ id }) => id));
  const others = dock.ctx.sessionManager.getEntries().filter(({ id }) => !onBranch.has(id));
  const wider = new Set(runsAmong(dock, others).map(({ undone }) => undone?.time));
  const runs = undos(dock)
    .filter((undo) => undo.every(({ id, undone }) => ids.has(id) && !wider.has(undone.time)))
    .flat();
  const question = "Bring back the files of this branch too?";
  if (runs.length > 0) await takeBack(dock, { direction: "redo", runs, question, unseen: true });
}
