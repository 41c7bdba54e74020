import type { Dock } from "../session/dock.ts";
import { asOneWork, endWork } from "./attention.ts";
import { showError } from "./presenter.ts";

/**
 * Await this in the handler of a command whose work can take minutes. The terminal reads no input while a handler runs,
 * so there it returns at once and the work goes on in the background. In every other mode it waits for the work, since
 * the end of the handler tells the client that the command is done. If the work fails, the user sees the error.
 */
export async function runLongCommand(dock: Dock, work: Promise<unknown>, name = "The command"): Promise<void> {
  const held = dock.hold(
    asOneWork(dock, work, () => false).then(
      () => endWork(dock, `${name} has ended`),
      (error) => showError(dock, error).then(() => endWork(dock, `${name} failed`)),
    ),
  );
  if (dock.ctx.mode !== "tui") await held;
}
