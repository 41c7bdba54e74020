// /undo and /redo.
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Checkpoint } from "../../lib/work/checkpoints/types.ts";
import { parseRequest } from "./arguments.ts";
import { subjectOf } from "./names.ts";
import type { Direction } from "./notice.ts";
import { standingRuns, undos, whyNoRun } from "./runs.ts";
import { requireIdle, takeBack } from "./take-back.ts";

export async function takeBackCommand(dock: Dock, direction: Direction, typed: string): Promise<void> {
  const { last, yes } = parseRequest(direction, typed);
  requireIdle(dock, direction);
  const steps: Checkpoint[][] = direction === "undo" ? standingRuns(dock).map((run) => [run]) : undos(dock);
  if (steps.length === 0) {
    return say(dock.ctx, `Nothing to ${direction}: ${direction === "undo" ? whyNoRun(dock) : "no change is undone."}`);
  }
  const runs = steps.slice(-last).flat();
  const result = await takeBack(dock, { direction, runs, yes });
  if (dock.closing.aborted) return;
  if (result.ended === "declined") return say(dock.ctx, "No file was changed.");
  if (result.ended !== "nothing") return;
  const why = result.lines.length > 0 ? "." : ": the files are that way already.";
  const further = steps.length > last ? [`/${direction} ${last + 1} goes further.`] : [];
  return say(
    dock.ctx,
    [`Nothing to ${direction} for ${subjectOf(runs)}${why}`, ...result.lines, ...further].join("\n"),
  );
}
