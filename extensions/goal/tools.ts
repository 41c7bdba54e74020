import type { AgentToolResult, AgentToolUpdateCallback } from "@earendil-works/pi-agent-core";
import { lazy } from "../../lib/base/lazy.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { GoalOutput } from "../../lib/contracts/goal.ts";
import { type Goal, goalOwnerOf } from "../../lib/domain/goal.ts";
import { say } from "../../lib/ui/presenter.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { noteCheck, pushBackOnce } from "./done/attempt.ts";
import type { Driver } from "./driver.ts";
import { vetFlowCheck } from "./flow-check.ts";
import { wholeCheck } from "./private-check.ts";
import { CHANGED, FINAL, HOW_TO_WORK, NO_GOAL, NOTHING_GIVEN, UNFINISHED } from "./prompt.ts";
import type { CreateRequest, UpdateRequest } from "./schema.ts";
import { checkedText, newGoal } from "./store.ts";
import { describeGoal, usageLine } from "./view.ts";

type Details = { id?: string };
type Answer = AgentToolResult<Details>;
type Call = { signal?: AbortSignal; onUpdate?: AgentToolUpdateCallback<Details> };

function answer({ store: { goal } }: Driver, describe: (goal: Goal) => string): Answer {
  return {
    content: [{ type: "text", text: goal ? describe(goal) : NO_GOAL }],
    details: goal ? { id: goal.id } : {},
    structuredContent: JSON.parse(JSON.stringify({ goal: goal ?? null } satisfies GoalOutput)),
  };
}

export function getGoal(driver: Driver): Answer {
  return answer(driver, describeGoal);
}

export function createGoal(driver: Driver, { objective, token_budget: tokenBudget, check }: CreateRequest): Answer {
  const { goal } = driver.store;
  if (goal && goal.status !== "complete") throw new Error(UNFINISHED);
  vetFlowCheck(driver.dock, check);
  driver.setGoal(newGoal(objective, { tokenBudget, check: check?.trim() ? checkedText("check", check) : undefined }));
  return answer(driver, (created) => `${describeGoal(created)}\n\n${HOW_TO_WORK}`);
}

export async function updateGoal(driver: Driver, update: UpdateRequest, call: Call): Promise<Answer> {
  const { store } = driver;
  const { status, steps } = update;
  const reason = update.reason?.trim() || undefined;
  const { goal } = store;
  if (!goal) throw new Error(NO_GOAL);
  if (!status && !steps) throw new Error(NOTHING_GIVEN);
  if (goal.status === "complete") {
    if (status !== "complete") throw new Error(FINAL);
  } else {
    if (steps) store.change({ steps: steps.map(({ text, done }) => ({ text, done })) });
    if (status === "complete") await complete(driver, store.goal ?? goal, call, reason);
    // A spent budget stays the status: resuming would not help.
    else if (status && goal.status === "budgetLimited") store.change({ reason });
    else if (status) driver.stops.halt("blocked", reason ?? "the model gave no reason");
  }
  const result = answer(driver, (now) => {
    const done = now.steps.filter((step) => step.done).length;
    const checked = now.status === "complete" && now.check ? " Its check passed." : "";
    return `Goal ${now.status}.${checked}${now.steps.length > 0 ? ` Steps done: ${done}/${now.steps.length}.` : ""} ${usageLine(now)}`;
  });
  // The feature that owns the goal reports on it, so a closing answer would cost a whole request and add nothing.
  return status === "complete" && goalOwnerOf(driver.dock).owned ? { ...result, terminate: true } : result;
}

async function complete(
  { dock, store }: Driver,
  goal: Goal,
  { signal, onUpdate }: Call,
  reason?: string,
): Promise<void> {
  const doing = (text: string): void => onUpdate?.({ content: [{ type: "text", text }], details: {} });
  pushBackOnce(dock, goal);
  if (goal.check) {
    doing(`Running the check: ${oneLine(secretGuard(dock).mask(goal.check), 300)}`);
    const [{ runCheck }, check] = [await lazy(() => import("./check.ts")), wholeCheck(goal, goal.check)];
    await noteCheck(dock, goal.check, () => runCheck(dock, check, signal));
  }
  if (dock.settings.goal.audit) {
    doing("Auditing the work");
    await (await lazy(() => import("./audit.ts"))).audit(dock, goal, signal);
  }
  const now = store.goal;
  if (now?.id !== goal.id || now.check !== goal.check) throw new Error(CHANGED);
  if (now.status === "complete") return;
  store.set({ ...now, status: "complete", reason, wrappingUp: undefined });
  // The terminal shows the call's result, which says the same.
  if (dock.ctx.mode !== "tui" && !goalOwnerOf(dock).owned) await say(dock.ctx, `Goal complete. ${usageLine(now)}`);
}
