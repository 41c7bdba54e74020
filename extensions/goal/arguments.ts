// What /goal accepts.

import { parseArguments, type Syntax } from "../../lib/base/arguments.ts";
import { oneLine } from "../../lib/base/text.ts";
import { parseTokens } from "../../lib/domain/budget.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import { checkedText, newGoal } from "./store.ts";

export const AS_OBJECTIVE = "To have these words as the objective, put -- before them.";
export const USAGE = `/goal [--check "COMMAND"] [--budget TOKENS] [--] OBJECTIVE
/goal pause, resume or clear
/goal check COMMAND
/goal budget TOKENS`;

/** Options come first only, since an objective may well name a program's `--check`. */
const SYNTAX: Syntax = { values: ["check", "budget"], separator: true };

export function parseGoal(typed: string): Goal {
  const { options, text, badOption } = parseArguments(typed, SYNTAX);
  if (badOption) throw new Error(`"${oneLine(text, 40)}" is an unknown or unfinished option. Use:\n${USAGE}`);
  const terms: Pick<Goal, "check" | "tokenBudget"> = {};
  for (const { name, value = "" } of options) {
    if ((name === "check" ? "check" : "tokenBudget") in terms) throw new Error(`--${name} is repeated. Give it once.`);
    if (name === "check") terms.check = checkedText("check", value);
    else terms.tokenBudget = parseTokens(value);
  }
  return newGoal(text, terms);
}
