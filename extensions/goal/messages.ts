// The hidden messages, and what of them a request carries.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { asData, duration } from "../../lib/base/text.ts";
import { money } from "../../lib/domain/budget.ts";
import { type Goal, goalOn } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { withoutSignedThinking } from "../../lib/work/models/thinking.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { HOW_TO_WORK, LEADS } from "./prompt.ts";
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
  const {
    id,
    objective,
    status,
    steps,
    check,
    tokenBudget,
    tokens,
    costBudget,
    cost = 0,
    timeLimitMs,
    activeMs,
  } = goal;
  const parts = [
    LEADS[kind],
    asData("objective", objective),
    steps.length > 0 && asData("steps", steps.map(stepLine).join("\n")),
    check && asData("check", check),
    tokenBudget && `Tokens: ${compactAndExact(tokens)} of ${compactAndExact(tokenBudget)}`,
    costBudget && `Cost: ${money(cost)} of ${money(costBudget)}`,
    timeLimitMs && `Time: ${duration(activeMs)} of ${duration(timeLimitMs)}`,
    status === "active" ? HOW_TO_WORK : `Status: ${status}`,
  ];
  return { customType: REMINDER, content: parts.filter(Boolean).join("\n"), display: false, details: { id, kind } };
}

/** The unfinished goal as it stood at the latest compaction. */
function goalAtCompaction(branch: SessionEntry[]): Goal | undefined {
  const goal = goalOn(branch.slice(0, branch.findLastIndex(({ type }) => type === "compaction") + 1));
  return goal?.status === "complete" ? undefined : goal;
}

/**
 * Puts the goal after a compaction's summary. Nothing that happens later changes that text or its place, so the prompt
 * cache and signed thinking hold. The answers that the compaction kept were signed without it, and lose their thinking.
 */
export function withRecall(dock: Dock, messages: AgentMessage[], branch: SessionEntry[]): AgentMessage[] {
  const at = messages.findLastIndex(({ role }) => role === "compactionSummary") + 1;
  const goal = at > 0 && goalAtCompaction(branch);
  if (!goal) return messages;
  const recall = secretGuard(dock).maskAll(reminder(goal, "recall"));
  const compactedAt = messages[at - 1]?.timestamp ?? 0;
  const valid = messages.map((it) => (it.timestamp <= compactedAt ? withoutSignedThinking(it) : it));
  return valid.toSpliced(at, 0, { role: "custom", timestamp: 0, ...recall });
}

/** Whether the model was told of this goal. A crop may have taken that away. */
export function isKnownToModel({ id }: Goal, branch: SessionEntry[]): boolean {
  const isOfGoal = (details: unknown): boolean => (details as { id?: string } | undefined)?.id === id;
  const tells = (it: SessionEntry): boolean =>
    it.type === "custom_message"
      ? it.customType === REMINDER && isOfGoal(it.details)
      : it.type === "message" && it.message.role === "toolResult" && isOfGoal(it.message.details);
  return branch.some(tells) || goalAtCompaction(branch)?.id === id;
}
