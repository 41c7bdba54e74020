// A goal as it is stored on the conversation's branch, for every feature that shows or carries one.
import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../session/dock.ts";
import { tokensOf, usageOf } from "../work/models/spend.ts";
import type { Limits } from "./budget.ts";

/** The custom entry's type. Its data is `GoalData`. */
export const GOAL_ENTRY = "drydock:goal";
/** On `pi.events`: the `Goal`, or null for none, after each change and when a branch with a goal is opened or left. */
export const GOAL_CHANNEL = "drydock:goal";

export type GoalStatus = "active" | "paused" | "blocked" | "budgetLimited" | "complete";

export interface Step {
  text: string;
  done: boolean;
}

export interface Goal extends Limits {
  id: string;
  objective: string;
  status: GoalStatus;
  /** Why it has this status. */
  reason?: string;
  steps: Step[];
  /** A shell command that must succeed before it completes. */
  check?: string;
  /** All that is billed but cache reads. */
  tokens: number;
  /** In US dollars, cache reads included. A goal that was stored without it has none. */
  cost?: number;
  activeMs: number;
  /** Set from reaching the budget to the end of that run, whose tokens and time still count. */
  wrappingUp?: boolean;
}

/** `null` is a cleared goal. */
export type GoalData = { version: 1; value: Goal | null };

/**
 * `owned` while a feature waits for a goal of its own. That feature then says why it stopped, and how to go on.
 * `agreedCheck` is the command that the user has allowed it to run.
 */
export function goalOwnerOf(dock: Dock): { owned: boolean; agreedCheck?: string } {
  return dock.service("goal-owner", () => ({ owned: false }));
}

export function isGoalEntry(entry: SessionEntry): entry is CustomEntry<GoalData> {
  return entry.type === "custom" && entry.customType === GOAL_ENTRY;
}

export function isCounting(goal: Goal): boolean {
  return goal.status === "active" || goal.wrappingUp === true;
}

/**
 * The branch's goal. An entry holds the tokens, cost and time up to when it was written, and what the branch has spent since is added here,
 * so no turn has to write one. To carry a goal to another conversation, store this value and not the entry's.
 */
export function goalOn(branch: SessionEntry[]): Goal | undefined {
  const entry = branch.findLast(isGoalEntry);
  const goal = entry?.data?.value;
  if (!entry || !goal) return undefined;
  if (!isCounting(goal)) return goal;
  let { tokens, cost = 0 } = goal;
  let last = entry.timestamp;
  for (const later of branch.slice(branch.lastIndexOf(entry) + 1)) {
    const usage = usageOf(later);
    if (usage) tokens += tokensOf(usage);
    cost += usage?.cost.total ?? 0;
    if (later.type === "message") last = later.timestamp;
  }
  return {
    ...goal,
    tokens,
    cost,
    activeMs: goal.activeMs + Math.max(0, Date.parse(last) - Date.parse(entry.timestamp)),
  };
}
