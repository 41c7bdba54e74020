// Ends an active goal at its budget, and limits the turns in which the model wraps up.
import { reachedLimit } from "../../lib/domain/budget.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Activity } from "../../lib/work/activity/activity.ts";
import { BUDGET_SPENT, isModelsRun, limitReached } from "./left-runs.ts";
import { type HiddenMessage, hiddenNote } from "./messages.ts";
import { WRAP_UP } from "./prompt.ts";
import type { GoalStore } from "./store.ts";

const WRAP_UP_TURNS = 10;

export class Budget {
  readonly #dock: Dock;
  readonly #store: GoalStore;
  readonly #activity: Activity;
  #hasLimit = false;
  #wrapUpTurns = 0;

  constructor(dock: Dock, store: GoalStore, activity: Activity) {
    this.#dock = dock;
    this.#store = store;
    this.#activity = activity;
  }

  /** Called at each change of the goal, so that `isSpent` need not read a goal that has no limit. */
  noteLimits(goal: Goal | undefined): void {
    this.#hasLimit = Boolean(goal?.tokenBudget || goal?.costBudget || goal?.timeLimitMs);
  }

  get isSpent(): boolean {
    const goal = this.#hasLimit ? this.#store.goal : undefined;
    return goal !== undefined && reachedLimit(goal, goal) !== undefined;
  }

  /** At the budget, ends the active goal and gives the one message that says so. */
  enforce(): HiddenMessage | undefined {
    const { goal } = this.#store;
    const limit = goal && reachedLimit(goal, goal);
    if (!limit) return undefined;
    this.stopLanes();
    this.#wrapUpTurns = 0;
    this.#store.change({ status: "budgetLimited", wrappingUp: true });
    void say(this.#dock.ctx, limitReached(goal, limit), "warning");
    return hiddenNote(WRAP_UP);
  }

  /** Aborts a run that takes too many turns to wrap up. */
  countWrapUpTurn(): void {
    if (this.#store.goal?.wrappingUp && ++this.#wrapUpTurns >= WRAP_UP_TURNS) this.#dock.ctx.abort();
  }

  /** Lanes would go on spending. */
  stopLanes(): void {
    for (const run of this.#activity.list().filter(isModelsRun)) run.stop(BUDGET_SPENT);
  }
}
