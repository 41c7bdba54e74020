// What /swarm accepts, and the completions that it offers.
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { oneLine } from "../../lib/base/text.ts";
import { branchNames } from "./review/target/names.ts";
import { reviewOptions, SWITCHES, WITH_VALUE } from "./review-options.ts";
import { ANGLES, EFFORTS, type Request } from "./schema.ts";

/** What the tool can do, and what only the user can. */
export type Command =
  | Request
  | { action: "dismiss"; findings: number[]; reason: string }
  | { action: "undismiss"; names: string[] }
  | { action: "dismissed" };

const HELP: Record<Command["action"], string> = {
  review:
    "[branch | target] [notes]: review the uncommitted work, the whole branch, or #123, A..B, a commit or a branch",
  prove: "[numbers]: try findings out with a test",
  fix: "[numbers | notes]: fix findings, or what was discussed, in worktrees",
  diff: "[lanes]: show the lanes' changes",
  merge: "[lanes]: apply the lanes' changes to the working tree",
  dismiss: "N [reason]: keep a finding out of later reviews",
  dismissed: "list what is dismissed",
  undismiss: "N: take a dismissal back",
  status: "running lanes and worktrees",
  kill: "stop running lanes",
  clean: "[force] [lanes]: remove merged and empty worktrees",
};

/** `1 3`, `1, 3 and #4`, `2-5`. */
const NUMBER = "#?\\d{1,3}(?:-\\d{1,3})?\\.?";
const NUMBERS = `${NUMBER}(?:(?:[\\s,&]|\\band\\b)+${NUMBER})*`;
const ONLY_NUMBERS = new RegExp(`^${NUMBERS}$`, "i");
/** A reason that starts with a number needs a colon before it. */
const NUMBERS_THEN_TEXT = new RegExp(`^(${NUMBERS})(?:[\\s:,]+(.*))?$`, "is");

const BEFORE_BRANCH = /^review\s+(branch|(.*\s)?--(base|target))\s+[^\s-]\S*$/i;

export const USAGE = Object.entries(HELP)
  .map(([action, help]) => `/swarm ${action}${/^[[N]/.test(help) ? "" : ":"} ${help}`)
  .join("\n");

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
  throw new Error(`/swarm does not know "${oneLine(typed, 60)}". Use one of:\n${USAGE}`);
}

function numbersIn(text: string): number[] {
  return [...text.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) => {
    const [low = 0, high = 0] = [Number(first), Number(last)].sort((a, b) => a - b);
    return Array.from({ length: high - low + 1 }, (_, at) => low + at);
  });
}

/** git is asked only where a branch's name can stand. */
export async function completeIn(cwd: string, typed: string): Promise<AutocompleteItem[] | null> {
  const wantsBranch = BEFORE_BRANCH.test(typed);
  return complete(typed, wantsBranch ? await branchNames(cwd).catch(() => []) : []);
}

export function complete(typed: string, branches: string[] = []): AutocompleteItem[] | null {
  const last = typed.match(/[^\s,]*$/)?.[0] ?? "";
  const before = typed.slice(0, typed.length - last.length);
  const items = [...wordsAfter(before.toLowerCase()), ...branches.map((name): [string, string?] => [name])]
    .filter(([word]) => word.toLowerCase().startsWith(last.toLowerCase()) && (word !== last || before === ""))
    .map(([word, description]) => ({ value: before + word, label: word, description }));
  if (branches.includes(last)) return null;
  // An open list takes Enter for itself, so there is none once a word is whole, or until the next has begun.
  const settled = items.some(({ value }) => value === typed) || (last === "" && /\S\s+$/.test(before));
  return items.length === 0 || settled ? null : items;
}

function wordsAfter(before: string): [word: string, description?: string][] {
  if (before.trim() === "") return Object.entries(HELP);
  if (/^clean\s+$/.test(before)) return [["force", "also remove unmerged work"]];
  if (/^review\s.*--angles\s+(\S+,)?$/.test(before)) return ANGLES.map((angle) => [angle]);
  if (/^review\s.*--effort\s+$/.test(before)) return EFFORTS.map((effort) => [effort]);
  if (!/^review\s+((branch|uncommitted|--prove|--fresh|--comment|#\d+|--\w+\s+\S+)\s+)*$/.test(before)) return [];
  return [
    ["branch", "all since the merge base"],
    ...[...WITH_VALUE, ...SWITCHES].map((name): [string] => [`--${name}`]),
  ];
}
