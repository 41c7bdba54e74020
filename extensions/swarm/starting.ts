// A line in the terminal between a typed command and its run, since loading and reading the change can take seconds.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dock } from "../../lib/session/dock.ts";

const WIDGET = "swarm-starting";
/** pi draws on a timer, which the compiling of modules would hold up. */
const FRAME_MS = 20;

export async function whileStarting(dock: Dock, action: string, work: () => Promise<void>): Promise<void> {
  if (dock.ctx.mode !== "tui") return work();
  const { ui } = dock.ctx;
  ui.setWidget(WIDGET, [ui.theme.fg("muted", `swarm ${action} · starting`)]);
  await sleep(FRAME_MS);
  await work().finally(() => endStarting(dock));
}

/** For when the work has a line of its own. */
export function endStarting(dock: Dock): void {
  if (!dock.closing.aborted && dock.ctx.mode === "tui") dock.ctx.ui.setWidget(WIDGET, undefined);
}
