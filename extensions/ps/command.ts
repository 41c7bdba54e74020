import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { FINISHED, logPlace, NOTHING, omittedNote, summary } from "./describe.ts";
import { browseInDialogs } from "./dialogs.ts";
import help from "./help.json" with { type: "json" };
import { RunningList } from "./running-list.ts";
import { Screen } from "./screen.ts";
import { sendNamed } from "./send.ts";
import { stopNamed } from "./stop.ts";

export async function runCommand(dock: Dock, ctx: ExtensionContext, args: string): Promise<void> {
  const running = new RunningList(dock);
  const stop = /^stop(?:\s+(.*))?$/is.exec(args.trim());
  if (stop) return stopNamed(dock, running, stop[1] ?? "");
  const send = /^send(?:\s+(.*))?$/is.exec(args.trim());
  if (send) return sendNamed(dock, running, send[1] ?? "");
  if (args.trim()) throw usageError(help.ps, `/ps does not know "${oneLine(args, 40)}". Nothing was done.`);
  // Not queued: an approval that the agent needs must be able to open on top of this screen.
  if (ctx.mode === "tui")
    return ctx.ui.custom((tui, theme, _keys, done) => new Screen(dock, running, tui, theme, done));
  if (ctx.hasUI && !editorOf(dock)) return browseInDialogs(dock, running);
  await running.refresh();
  if (dock.closing.aborted) return;
  const lines = running.list().map((item) => summary(running.mask, item));
  if (lines.length > 0 && editorOf(dock)) lines.push("", "`/ps stop NAME` stops one, and `/ps stop` asks which.");
  if (editorOf(dock) && running.list().some(({ send }) => send)) lines.push("`/ps send NAME TEXT` writes to a lane.");
  const problems = running.problems();
  if (lines.length === 0 && problems.length === 0) lines.push(NOTHING);
  lines.push(...finishedLines(running));
  if (lines.length > 0) await say(ctx, lines.join("\n").trimStart());
  if (problems.length > 0) throw new Error(problems.join("\n"));
}

/** Text has no way to open an entry, so each line names its logs. */
function finishedLines(running: RunningList): string[] {
  const { items, omitted } = running.finished();
  const rows = items.map((item) =>
    [summary(running.mask, item), ...Object.values(item.logs ?? {}).map(logPlace)].join(" · log: "),
  );
  return rows.length > 0 ? ["", `${FINISHED}:`, ...rows, ...(omitted > 0 ? [omittedNote(omitted)] : [])] : [];
}
