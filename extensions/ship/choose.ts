import { stripControls } from "../../lib/base/text.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { textRows } from "../../lib/ui/question-rows.ts";
import type { Run } from "./run.ts";

/** A question about these rows, with the widget out of its way. Esc gives nothing. */
export async function choose(
  run: Run,
  heading: string,
  rows: string[],
  answers: string[],
): Promise<string | undefined> {
  const question = { title: stripControls(heading), rows: rows.flatMap((row) => textRows(row)), choices: answers };
  run.view.hide();
  const at = await queueDialog(run.dock, run.signal, (ui, signal) => ui.choose(question, { signal }));
  run.signal.throwIfAborted();
  run.view.show("code");
  return answers[at ?? -1];
}
