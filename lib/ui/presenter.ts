import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine, plain } from "../base/text.ts";
import { writeToStdout } from "../host/stdout.ts";

export type Level = "info" | "warning" | "error";

/** Shows a command's answer to the user in any mode. With no UI a warning stays out of stdout, and an error fails the process. */
export async function say(ctx: ExtensionContext, text: string, level: Level = "info"): Promise<void> {
  if (ctx.hasUI) return ctx.ui.notify(plain(text), level);
  if (level === "error") process.exitCode = 1;
  if (level !== "info" || ctx.mode !== "print") return console.error(plain(text));
  return printOut(text);
}

export function refuseArguments(ctx: ExtensionContext, name: string, args: string): Promise<void> {
  return say(ctx, `/${name} takes no arguments, but got "${oneLine(args, 40)}". Type /${name} alone.`, "error");
}

export function printOut(text: string): Promise<void> {
  return writeToStdout(`${plain(text)}\n`);
}
