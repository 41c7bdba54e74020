import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { metersOf, type Reading } from "./meters.ts";
import type { ProviderId } from "./provider-id.ts";
import { PROVIDERS } from "./providers.ts";
import { reportLine, reportLines } from "./report.ts";
import { CHOICES, type Report, Screen } from "./screen.ts";
import { type Part, spendBySource } from "./spend.ts";

export async function usage(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const meters = metersOf(dock);
  const ids = Object.keys(PROVIDERS) as ProviderId[];
  const readings = (): Reading[] => ids.map((id) => meters.read(id));
  const parts = (): Part[] => spendBySource(ctx.sessionManager.getEntries());
  const report: Report = {
    refresh: (urgent) => Promise.all(ids.map((id) => meters.refresh(id, urgent))),
    lines() {
      if (dock.closing.aborted) return [];
      const lines = reportLines(readings(), parts(), Date.now());
      return meters.cache.problem ? [...lines, "", "Cache", `  ${oneLine(meters.cache.problem, 1000)}`] : lines;
    },
  };
  if (ctx.mode === "tui") {
    return queueDialog(
      dock,
      undefined,
      (ui) => ui.custom<void>((tui, theme, _keys, done) => new Screen(report, tui, theme, done)),
      { asks: false },
    );
  }
  await report.refresh(false);
  if (dock.closing.aborted) return;
  if (!ctx.hasUI) {
    await say(ctx, reportLine(readings(), parts(), Date.now()));
    if (meters.cache.problem) await say(ctx, meters.cache.problem, "warning");
    return;
  }
  if (editorOf(dock)) return say(ctx, report.lines().join("\n"));
  const choose = (): Promise<string | undefined> =>
    queueDialog(dock, undefined, (ui, signal) => ui.select(report.lines().join("\n"), CHOICES, { signal }), {
      asks: false,
    });
  while ((await choose()) === "Refresh") await report.refresh(true);
}
