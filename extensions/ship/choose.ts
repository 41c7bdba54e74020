import { stripControls } from "../../lib/base/text.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { dialogSize, pageThrough, wrapRows } from "../../lib/ui/pages.ts";
import type { Run } from "./run.ts";

const HEADING_LINES = 1;

/** A question below rows that are shown whole: on one screen if they fit, else in pages. Esc gives nothing. */
export async function choose(
  run: Run,
  heading: string,
  rows: string[],
  answers: string[],
): Promise<string | undefined> {
  const terminal = run.dock.ctx.mode === "tui";
  const room = dialogSize(terminal);
  const [title, lines] = [stripControls(heading), wrapRows(rows, room.columns)];
  // The dialog needs the widget's lines.
  run.view.hide();
  const answer = await queueDialog(run.dock, run.signal, (ui, signal) =>
    lines.length + answers.length + HEADING_LINES <= room.lines
      ? ui.select([title, ...lines].join("\n"), answers, { signal })
      : pageThrough(ui, signal, { title, rows, answers, terminal }),
  );
  run.signal.throwIfAborted();
  run.view.show("code");
  return answer;
}
