// Lanes go on spending after their goal is paused or blocked. That is still the goal's spend, and what else the
// conversation spends in that time is not.
import { reachedLimit } from "../../lib/domain/budget.ts";
import { type Goal, isCounting } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { noSpend, type Spend, tokensOf } from "../../lib/work/models/spend.ts";
import type { GoalStore } from "./store.ts";
import { usageLine } from "./view.ts";

export const BUDGET_SPENT = "the goal's budget is spent";
const LOOK_MS = 250;

/** The audit and the runs that the user typed are not. */
export function isModelsRun({ kind, source, stopOnEscape }: Item): boolean {
  return kind === "run" && source !== "goal" && !stopOnEscape;
}

export function limitReached(goal: Goal, limit: { name: string; value: string }): string {
  return `The goal reached its ${limit.name}. Raise it with /goal budget ${limit.value}.\n${usageLine(goal)}`;
}

export class LeftRuns {
  readonly #dock: Dock;
  readonly #store: GoalStore;
  /** Each run, with the part of its spend that the goal has counted. */
  readonly #counted = new Map<Item, Spend>();
  #goalId: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(dock: Dock, store: GoalStore) {
    this.#dock = dock;
    this.#store = store;
    dock.closing.addEventListener("abort", () => {
      this.count();
      clearInterval(this.#timer);
    });
  }

  /** Follows the model's runs that are under way. `isCounted`: the goal already has what they have spent so far. */
  follow(isCounted: boolean): void {
    const { goal } = this.#store;
    if (goal?.status !== "paused" && goal?.status !== "blocked") return;
    this.#goalId = goal.id;
    for (const run of activityOf(this.#dock).list().filter(isModelsRun))
      if (run.spend && !this.#counted.has(run)) this.#counted.set(run, isCounted ? { ...run.spend } : noSpend());
    if (this.#counted.size > 0) this.#timer ??= setInterval(() => this.#look(), LOOK_MS).unref();
  }

  /** Adds their new spend to the goal. A goal that has gone on counts the rest by itself. */
  count(): void {
    if (this.#counted.size === 0) return;
    const { goal } = this.#store;
    if (!goal || goal.id !== this.#goalId) {
      this.#counted.clear();
      return;
    }
    const listed = activityOf(this.#dock).list();
    let [tokens, cost] = [0, 0];
    for (const [run, counted] of this.#counted) {
      const spend = run.spend ?? counted;
      tokens += tokensOf(spend) - tokensOf(counted);
      cost += spend.cost - counted.cost;
      if (listed.includes(run) && !isCounting(goal)) Object.assign(counted, spend);
      else this.#counted.delete(run);
    }
    if (tokens > 0 || cost > 0) this.#store.change({ tokens: goal.tokens + tokens, cost: (goal.cost ?? 0) + cost });
  }

  #look(): void {
    this.count();
    if (this.#counted.size === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    const { goal } = this.#store;
    if (!goal || goal.id !== this.#goalId || (goal.status !== "paused" && goal.status !== "blocked")) return;
    const limit = reachedLimit(goal, goal);
    if (!limit) return;
    for (const run of this.#counted.keys()) run.stop(BUDGET_SPENT);
    this.#store.change({ status: "budgetLimited", reason: undefined });
    void say(this.#dock.ctx, limitReached(goal, limit), "warning");
  }
}
