import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { linesOf, partsOf } from "./markup.ts";
import { say } from "./presenter.ts";

/** Ends the dim colour that pi gives to all of a notice. */
const UNDIMMED = "\x1b[39m";

/** `say` for a text in Markdown: the terminal draws it, and every other surface gets it as it is. */
export async function sayReport(ctx: ExtensionContext, text: string): Promise<void> {
  if (ctx.mode !== "tui") return say(ctx, text);
  const lines = linesOf(partsOf(text), { theme: ctx.ui.theme });
  ctx.ui.notify(lines.map(({ bar = "", lead = "", text }) => UNDIMMED + bar + lead + text).join("\n"), "info");
}
