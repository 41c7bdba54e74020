// The record of decisions. It holds fixed words only: no command text and no file name.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../lib/session/dock.ts";

const ENTRY = "drydock:decision";

export interface DecisionRecord {
  callId: string;
  tool: string;
  outcome: "ran" | "refused";
  decider: "rules" | "model" | "remembered" | "user" | "nobody";
  reason: string;
  rule: string;
  /** The time of judging, without the wait for the user. */
  ms: number;
}

export function record(dock: Dock, decision: DecisionRecord): void {
  if (!dock.closing.aborted) dock.pi.appendEntry(ENTRY, { version: 1, ...decision });
}

export function decisionsOn(ctx: ExtensionContext): DecisionRecord[] {
  return ctx.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "custom" && entry.customType === ENTRY ? [entry.data as DecisionRecord] : []));
}
