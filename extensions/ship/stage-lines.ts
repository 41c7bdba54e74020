// The line that each stage leaves in the conversation. It is an entry and no message, so the model never reads it.
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { spans } from "../../lib/ui/markup.ts";
import { drawing, rowsOf } from "../../lib/ui/rows.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import type { Outcome } from "./journey.ts";

const ENTRY = "drydock:ship-stage";

export function leaveStageLine(dock: Dock, stage: string, { text, skipped, open = [] }: Outcome): void {
  const mark = skipped ? "–" : open.length > 0 ? "!" : "✓";
  const line = oneLine(secretGuard(dock).mask(`${mark} ${stage}: ${skipped ? "skipped, " : ""}${text}`), 300);
  const { pi, ctx } = dock;
  // Registered only now, so that a pi which ships nothing loads nothing for it.
  dock.service(ENTRY, () =>
    pi.registerEntryRenderer<{ line: string }>(ENTRY, ({ data }, _options, theme) => {
      const [, mark = "", rest = ""] = /^(\S*) ?(.*)/.exec(oneLine(data?.line ?? "", 300)) ?? [];
      const lead = `${theme.fg(mark === "✓" ? "success" : mark === "!" ? "warning" : "muted", mark)} `;
      return drawing((width) => rowsOf([{ lead, text: spans(rest, { theme }) }], width), 1);
    }),
  );
  pi.appendEntry(ENTRY, { version: 1, line });
  if (!ctx.hasUI) console.error(`ship: ${line}`);
  else if (ctx.mode !== "tui") ctx.ui.notify(line, "info");
}
