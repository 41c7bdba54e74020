// What /goal accepts.

import { parseArguments, type Syntax } from "../../lib/base/arguments.ts";
import { oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import { limitsIn } from "../../lib/domain/budget.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import { refuseSlips } from "../../lib/domain/option-slips.ts";
import help from "./help.json" with { type: "json" };
import { checkedText, newGoal } from "./store.ts";

/** Options come first only, since an objective may well name a program's `--check`. */
const SYNTAX: Syntax = { values: ["check", "budget", "time"], separator: true };

export function parseGoal(typed: string, cwd: string): Goal {
  const { options, text, badOption } = parseArguments(typed, SYNTAX);
  if (badOption) throw usageError(help.goal, `"${oneLine(text, 40)}" is an unknown or unfinished option.`);
  const [check, repeated] = options.filter(({ name }) => name === "check");
  if (repeated) throw new Error("--check is repeated. Give it once.");
  const terms = { ...(check && { check: checkedText("check", check.value ?? "") }), ...limitsIn(options) };
  refuseSlips(typed, SYNTAX, cwd);
  return newGoal(text, terms);
}

/** What follows `/goal check` needs no quotes. Straight ones are the shell's, and curly ones or backticks around it all are dropped. */
export function parseCheck(typed: string): string {
  const { options, text } = parseArguments(`--check ${typed}`, SYNTAX);
  const isCurly = options.length === 1 && !text && !/^(["']).*\1$/s.test(typed.trim());
  return checkedText("check", (isCurly ? options[0]?.value : undefined) ?? typed.replace(/^\s*`([^`]*)`\s*$/, "$1"));
}
