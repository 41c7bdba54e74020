// The record of decisions. It holds fixed words only: no command text and no file name.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";

const ENTRY = "drydock:decision";
const LATEST = 20;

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

export function showLog(ctx: ExtensionContext): Promise<void> {
  const all = decisionsOn(ctx);
  if (all.length === 0) return say(ctx, "No decisions yet. They are recorded in the modes ask and auto.");
  const totals = (key: "outcome" | "decider"): string =>
    [...Map.groupBy(all, (it) => it[key])].map(([name, some]) => `${name} ${some.length}`).join(", ");
  const rows = all.slice(-LATEST).map(({ tool, outcome, decider, reason, rule, ms }) => {
    const why = rule === reason ? reason : `${reason} (${rule})`;
    return `${outcome.padEnd(8)}${oneLine(tool, 20).padEnd(8)} ${decider.padEnd(11)}${why} ${Math.round(ms)} ms`;
  });
  const head = `${count(all.length, "decision")}: ${totals("outcome")}. Decided by: ${totals("decider")}.`;
  return say(ctx, [head, ...rows].join("\n"));
}
