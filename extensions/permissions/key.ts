// The key that steps through the permission modes.
import { setTimeout as sleep } from "node:timers/promises";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { heading, trustNote } from "./modes.ts";
import type { Mode, Permissions } from "./state.ts";

const NEXT: Record<Mode, Mode> = { "always-approve": "auto", auto: "ask", ask: "always-approve" };
/** The way from ask to auto leads through always-approve, and no call may slip through in between. */
const PASSING_MS = 1500;

export async function cycleMode(dock: Dock, own: Permissions): Promise<void> {
  const press = dock.service<{ passing?: symbol }>("permission-key", () => ({}));
  const from = own.mode.value;
  const mode = NEXT[press.passing ? "always-approve" : from];
  const isWorking = !dock.ctx.isIdle() || dock.find<{ pending: boolean }>("activity")?.pending;
  const passing = mode === "always-approve" && isWorking ? Symbol() : undefined;
  press.passing = passing;
  if (passing) {
    await say(dock.ctx, "Permissions: always-approve in a moment. F2 again goes on to auto.");
    await sleep(PASSING_MS, undefined, { ref: false });
    if (press.passing !== passing || dock.closing.aborted) return;
    press.passing = undefined;
    if (own.mode.value !== from) return;
  }
  await own.mode.set(mode);
  if (dock.closing.aborted || own.mode.value !== mode) return;
  await say(dock.ctx, [heading(mode), ...(mode === "auto" ? trustNote(dock) : [])].join("\n"));
}
