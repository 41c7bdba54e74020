// The line that each stage leaves in the conversation. It is an entry and no message, so the model never reads it.
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { commandIn } from "../../lib/session/user-input.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import type { Outcome } from "./journey.ts";

const ENTRY = "drydock:ship-stage";

export function leaveStageLine(dock: Dock, stage: string, { text, skipped, open = [] }: Outcome): void {
  const mark = skipped ? "–" : open.length > 0 ? "!" : "✓";
  const line = oneLine(secretGuard(dock).mask(`${mark} ${stage}: ${skipped ? "skipped, " : ""}${text}`), 300);
  const { pi, ctx } = dock;
  // A stage that is run again at once, as when the pull request has left draft, may have nothing new to say.
  const last = ctx.sessionManager
    .getBranch()
    .findLast((it) => commandIn(it) || (it.type === "custom" && it.customType === ENTRY));
  if (last?.type === "custom" && (last.data as { line?: string }).line === line) return;
  pi.appendEntry(ENTRY, { version: 1, line });
  if (!ctx.hasUI) console.error(`ship: ${line}`);
  else if (ctx.mode !== "tui") ctx.ui.notify(line, "info");
}
