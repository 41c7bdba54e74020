// What /swarm accepts, and the completions that it offers.
import { oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import help from "./help.json" with { type: "json" };
import { branchNames } from "./review/target/names.ts";
import { reviewOptions } from "./review-options.ts";
import { ANGLES, type Request } from "./schema.ts";

/** What the tool can do, and what only the user can. */
export type Command =
  | Request
  | { action: "dismiss"; findings: number[]; reason: string }
  | { action: "undismiss"; names: string[] }
  | { action: "dismissed" };

/** `1 3`, `1, 3 and #4`, `2-5`. */
const NUMBER = "#?\\d{1,3}(?:-\\d{1,3})?\\.?";
const NUMBERS = `${NUMBER}(?:(?:[\\s,&]|\\band\\b)+${NUMBER})*`;
const ONLY_NUMBERS = new RegExp(`^${NUMBERS}$`, "i");
/** A reason that starts with a number needs a colon before it. */
const NUMBERS_THEN_TEXT = new RegExp(`^(${NUMBERS})(?:[\\s:,]+(.*))?$`, "is");

const BEFORE_BRANCH = /^review\s+(branch|(.*\s)?--(base|target))\s+[^\s-]\S*$/i;

export function parseSwarm(typed: string): Command {
  const [, word = "", rest = ""] = typed.trim().match(/^(\S*)\s*(.*)$/s) ?? [];
  const action = word.toLowerCase();
  const findings = ONLY_NUMBERS.test(rest) ? numbersIn(rest) : undefined;
  const names = rest.split(/[\s,]+/).filter(Boolean);
  if (action === "review") return { action, ...reviewOptions(rest) };
  if (action === "fix") return findings ? { action, findings } : { action, notes: rest };
  if (action === "prove" && (findings || rest === "")) return { action, findings };
  if (action === "merge" || action === "diff") return { action, lanes: names };
  if (action === "dismiss" && findings) return { action, findings, reason: "" };
  const [, numbers, reason = ""] = rest.match(NUMBERS_THEN_TEXT) ?? [];
  if (action === "dismiss" && numbers) return { action, findings: numbersIn(numbers), reason };
  if (/^(dismiss|dismissed|dismissals|undismiss)$/.test(action) && /^(list)?$/i.test(rest))
    return { action: "dismissed" };
  if (action === "undismiss") return { action, names };
  const lanes = names.filter((name) => !/^(--)?force$/i.test(name));
  if (action === "clean") return { action, force: lanes.length < names.length, lanes };
  if ((action === "status" || action === "kill") && rest === "") return { action };
  throw usageError(help.swarm, `/swarm does not know "${oneLine(typed, 60)}".`);
}

function numbersIn(text: string): number[] {
  return [...text.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) => {
    const [low = 0, high = 0] = [Number(first), Number(last)].sort((a, b) => a - b);
    return Array.from({ length: high - low + 1 }, (_, at) => low + at);
  });
}

/** git is asked only where a branch's name can stand. */
export async function moreWords(cwd: string, typed: string): Promise<string[]> {
  if (/^review\s.*--angles\s+\S*$/i.test(typed)) return [...ANGLES];
  return BEFORE_BRANCH.test(typed) ? branchNames(cwd).catch(() => []) : [];
}
