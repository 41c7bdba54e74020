// Reads and writes the goal, keeps its clock, and shows and announces each change.

import { randomUUID } from "node:crypto";
import { count } from "../../lib/base/text.ts";
import type { Limits } from "../../lib/domain/budget.ts";
import {
  GOAL_CHANNEL,
  GOAL_ENTRY,
  type Goal,
  type GoalData,
  goalOn,
  isCounting,
  isGoalEntry,
} from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { callAtGoalEnd } from "./call-user.ts";
import { forgetCheck, keepCheck } from "./private-check.ts";
import { GoalView } from "./view.ts";

export const TOOLS = ["create_goal", "get_goal", "update_goal"];
const MAX_CHARS = 8000;

export function checkedText(what: string, given: string): string {
  const text = given.trim();
  const { length } = [...text];
  if (length === 0) throw new Error(`The ${what} is empty. Say what it should be.`);
  if (length <= MAX_CHARS) return text;
  throw new Error(`The ${what} has ${count(length, "character")}; the limit is 8,000. Put the rest in a file.`);
}

export function newGoal(objective: string, terms: Pick<Goal, "check" | keyof Limits> = {}): Goal {
  const start = { status: "active" as const, steps: [], tokens: 0, cost: 0, activeMs: 0 };
  return { id: randomUUID(), objective: checkedText("objective", objective), ...start, ...terms };
}

export class GoalStore {
  readonly #dock: Dock;
  readonly #view: GoalView;
  /** The active time of a branch that was just opened. It does not advance until the next entry is written. */
  #frozenActiveMs: number | undefined;

  constructor(dock: Dock) {
    this.#dock = dock;
    this.#view = new GoalView(dock);
  }

  get goal(): Goal | undefined {
    const branch = this.#dock.ctx.sessionManager.getBranch();
    const goal = goalOn(branch);
    const entry = branch.findLast(isGoalEntry);
    if (!goal || !entry?.data?.value || !isCounting(goal)) return goal;
    const running = entry.data.value.activeMs + Math.max(0, Date.now() - Date.parse(entry.timestamp));
    return { ...goal, activeMs: this.#frozenActiveMs ?? running };
  }

  open(): void {
    this.#frozenActiveMs = goalOn(this.#dock.ctx.sessionManager.getBranch())?.activeMs;
    this.#announce();
  }

  /** Marks where work went on after a reopening, or the time in between would count. */
  startClock(): void {
    if (this.#frozenActiveMs !== undefined && this.goal?.status === "active") this.set(this.goal);
  }

  set(goal: Goal | null): void {
    this.#frozenActiveMs = undefined;
    const [before, value] = [this.goal, secretGuard(this.#dock).maskAll(goal)];
    if (before && (goal?.id !== before.id || goal.status === "complete")) forgetCheck(before);
    if (goal?.check && goal.check !== value?.check && goal.status !== "complete") keepCheck(goal, goal.check);
    this.#dock.pi.appendEntry(GOAL_ENTRY, { version: 1, value } satisfies GoalData);
    callAtGoalEnd(this.#dock, before, value);
    this.#announce();
  }

  /** Writes only a real change. */
  change(changes: Partial<Goal>): void {
    const { goal } = this;
    if (!goal) return;
    const next = { ...goal, ...changes };
    if (JSON.stringify(next) !== JSON.stringify(goal)) this.set(next);
  }

  show(): void {
    this.#view.show(this.goal, this.#frozenActiveMs !== undefined);
  }

  #announce(): void {
    const { goal } = this;
    if (goal) toolsOf(this.#dock).declare(...TOOLS.filter((name) => toolsOf(this.#dock).own(name)));
    this.show();
    this.#dock.pi.events.emit(GOAL_CHANNEL, goal ?? null);
  }
}
