import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../lib/session/dock.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { NOTHING, summary } from "./describe.ts";
import { browseInDialogs } from "./dialogs.ts";
import { RunningList } from "./running-list.ts";
import { Screen } from "./screen.ts";

export async function runCommand(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const running = new RunningList(dock);
  // Not queued: an approval that the agent needs must be able to open on top of this screen.
  if (ctx.mode === "tui")
    return ctx.ui.custom((tui, theme, _keys, done) => new Screen(dock, running, tui, theme, done));
  if (ctx.hasUI && !editorOf(dock)) return browseInDialogs(dock, running);
  await running.refresh();
  if (dock.closing.aborted) return;
  const lines = running.list().map((item) => summary(running.mask, item));
  const problems = running.problems();
  if (lines.length > 0 || problems.length === 0) await say(ctx, lines.join("\n") || NOTHING);
  if (problems.length > 0) throw new Error(problems.join("\n"));
}
