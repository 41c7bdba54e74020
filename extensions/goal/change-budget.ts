// `/goal budget`: reads the new limits, and frees a goal that has room again.

import { oneLine } from "../../lib/base/text.ts";
import { isDuration, type Limits, limitsIn, reachedLimit, requirePrice } from "../../lib/domain/budget.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import type { Driver } from "./driver.ts";
import { budgetLine, usageLine } from "./view.ts";

const NO_LIMITS: Limits = { tokenBudget: undefined, costBudget: undefined, timeLimitMs: undefined };

/** Any other text that starts with one of these words is an objective. */
export function changesBudget(text: string): boolean {
  return /^(?:budget(?:\s+\S+|(?:\s+(?:(?:--)?time[\s=]+)?[$\d.]\S*)*)|time\s+\d\S*)$/i.test(text);
}

/** `30m` is thirty million tokens or half an hour, so the goal's own limits decide. */
function isTime(value: string, { tokenBudget, timeLimitMs }: Goal): boolean {
  if (!/^[\d.,]+m$/i.test(value)) return isDuration(value);
  if (!timeLimitMs || value.endsWith("M")) return false;
  if (!tokenBudget) return true;
  const typed = oneLine(value, 40);
  throw new Error(`${typed} could be either. Use /goal budget --time ${typed}, or ${typed.toUpperCase()} for tokens.`);
}

function readLimits(text: string, goal: Goal): Limits {
  const words = text.replace(/^budget/i, "").trim();
  if (/^none$/i.test(words)) return NO_LIMITS;
  if (!words) throw new Error("Give a budget, as in /goal budget 500k, $5, --time 30m or none.");
  return limitsIn(
    [...words.matchAll(/((?:--)?time[\s=]+)?(\S+)/gi)].map(([, time, value = ""]) => ({
      name: time || isTime(value, goal) ? "time" : "budget",
      value,
    })),
  );
}

export function changeBudget({ store, dock }: Driver, goal: Goal, text: string): string {
  const limits = readLimits(text, goal);
  requirePrice(limits, dock.ctx.model);
  const changed = { ...goal, ...limits };
  const reached = reachedLimit(changed, goal);
  const freed = goal.status === "budgetLimited" && !reached;
  store.change({ ...limits, ...(freed && { status: "paused", reason: undefined, wrappingUp: undefined }) });
  const next = reached ? ` Its ${reached.name} is spent.` : freed ? " Go on with /goal resume." : "";
  return `${budgetLine(changed)}. ${usageLine(goal)}.${next}`;
}
