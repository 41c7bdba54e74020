// The hidden messages, and what of them a request carries.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { asData } from "../../lib/base/text.ts";
import { type Goal, goalOn, isGoalEntry } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { HOW_TO_WORK, LEADS, MARKER } from "./prompt.ts";
import { compactAndExact, stepLine } from "./view.ts";

export const REMINDER = "drydock-goal";

export interface ReminderDetails {
  id: string;
  kind: keyof typeof LEADS;
}

export interface HiddenMessage {
  customType: string;
  content: string;
  display: false;
  details?: ReminderDetails;
}

export function hiddenNote(content: string): HiddenMessage {
  return { customType: "drydock-goal-note", content, display: false };
}

export function reminder(goal: Goal, kind: ReminderDetails["kind"]): HiddenMessage {
  const { id, objective, status, steps, check, tokenBudget, tokens } = goal;
  const parts = [
    LEADS[kind],
    asData("objective", objective),
    steps.length > 0 && asData("steps", steps.map(stepLine).join("\n")),
    check && asData("check", check),
    tokenBudget && `Tokens: ${compactAndExact(tokens)} of ${compactAndExact(tokenBudget)}`,
    status === "active" ? HOW_TO_WORK : `Status: ${status}`,
  ];
  return { customType: REMINDER, content: parts.filter(Boolean).join("\n"), display: false, details: { id, kind } };
}

/** Shrinks all reminders but the latest, and brings the goal back where compaction has taken it. */
export function withCurrentReminder(dock: Dock, messages: AgentMessage[], branch: SessionEntry[]): AgentMessage[] {
  const goal = goalOn(branch);
  const isReminder = (it: AgentMessage): boolean => it.role === "custom" && it.customType === REMINDER;
  const isOfGoal = (it: AgentMessage): boolean =>
    goal !== undefined && "details" in it && (it.details as { id?: string } | undefined)?.id === goal.id;
  const latest = messages.findLast((it) => isReminder(it) && isOfGoal(it));
  const shaped = messages.map((it) =>
    isReminder(it) && it !== latest ? ({ ...it, content: MARKER } as typeof it) : it,
  );
  const created = messages.some((it) => it.role === "toolResult" && it.toolName === "create_goal" && isOfGoal(it));
  if (!goal || goal.status === "complete" || latest || created) return shaped;
  // As it stood then, so that the text stays the same from request to request and the prompt cache holds.
  const then = Math.max(
    branch.findLastIndex(({ type }) => type === "compaction"),
    branch.findIndex((entry) => isGoalEntry(entry) && entry.data?.value?.id === goal.id),
  );
  const recall = secretGuard(dock).maskAll(reminder(goalOn(branch.slice(0, then + 1)) ?? goal, "recall"));
  const at = shaped.findLastIndex(({ role }) => role === "compactionSummary") + 1;
  return shaped.toSpliced(at || Number(shaped[0]?.role === "system"), 0, { role: "custom", timestamp: 0, ...recall });
}
