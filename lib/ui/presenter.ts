// The one place where answers and errors reach the user: in the terminal, over RPC, in print mode and in an editor.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf, stripControls, withoutDataTags } from "../base/text.ts";
import { writeToStdout } from "../host/stdout.ts";
import type { Dock } from "../session/dock.ts";

export type Level = "info" | "warning" | "error";

/** Shows a command's answer to the user in any mode. With no UI a warning stays out of stdout, and an error fails the process. */
export async function say(ctx: ExtensionContext, text: string, level: Level = "info"): Promise<void> {
  if (ctx.hasUI) return ctx.ui.notify(stripControls(text), level);
  if (level === "error") process.exitCode = 1;
  if (level !== "info" || ctx.mode !== "print") return console.error(stripControls(text));
  return printOut(text);
}

/** Shows why a command, or the work that it left running, failed. Work that ended with the conversation says nothing. */
export async function showError(dock: Dock, error: unknown): Promise<void> {
  if (dock.closing.aborted) return;
  await say(dock.ctx, dock.ctx.mode === "tui" ? withoutDataTags(messageOf(error)) : messageOf(error), "error");
}

export async function printOut(text: string): Promise<void> {
  await writeToStdout(`${stripControls(text)}\n`);
}
