// What /ship accepts.

import { type Option, parseArguments, type Syntax } from "../../lib/base/arguments.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import { limitsIn } from "../../lib/domain/budget.ts";
import { keysIn, parseKey } from "../../lib/domain/card.ts";
import { refuseSlips } from "../../lib/domain/option-slips.ts";
import { allOf } from "./checks.ts";
import help from "./help.json" with { type: "json" };

/** The description, with the text that we add to it, must fit in a goal's objective. */
const MAX_DESCRIPTION = 4000;
const ACTIONS = ["status", "stop", "resume"] as const;
/** Options stand first or last, so a description can speak of `--check` without giving it. */
const SYNTAX: Syntax = { values: ["check", "budget", "time"], switches: ["yes", "plan"], trailing: true };

const ISSUE =
  /^(?:#|([\w.-]+\/[\w.-]+)#|https?:\/\/[^/\s]+\/([\w.-]+\/[\w.-]+)\/issues\/)([1-9]\d{0,9})(?:[/?#]\S*)?$/i;

export interface IssueName {
  number: number;
  /** `OWNER/NAME`, if it was given. */
  repository?: string;
}

export interface Request {
  action: (typeof ACTIONS)[number] | "start" | "watch";
  /** For `watch`: the pull request's number or URL. */
  pull?: string;
  yes: boolean;
  /** One command line for all that were given. */
  check?: string;
  budget?: number;
  costBudget?: number;
  timeLimitMs?: number;
  plan?: true;
  /** A Jira card or a GitHub issue. */
  key?: string;
  description?: string;
  /** The description ends in `--yes`, which the user may have meant as the option. */
  endsInYes?: true;
}

type Options = Pick<Request, "yes" | "check" | "budget" | "costBudget" | "timeLimitMs" | "plan">;

export function parseIssue(text: string): IssueName | undefined {
  const [, short, inUrl, number] = text.match(ISSUE) ?? [];
  return number ? { number: Number(number), repository: short ?? inUrl } : undefined;
}

function readOptions(given: Option[]): Options {
  const { tokenBudget: budget, ...limits } = limitsIn(given);
  const options: Options = { yes: false, ...(budget && { budget }), ...limits };
  const checks: string[] = [];
  for (const { name, value } of given) {
    if (name === "yes" && value !== undefined) throw new Error("--yes takes no value. Leave it out to be asked.");
    if (name === "plan" && value !== undefined) throw new Error("--plan takes no value. The model writes the plan.");
    if (name === "budget" || name === "time") continue;
    if (name === "yes" || name === "plan") options[name] = true;
    else if (value?.trim()) checks.push(value.trim());
    else throw new Error('--check needs a command, as in --check "make test".');
  }
  return checks.length > 0 ? { ...options, check: allOf(checks) } : options;
}

export function parseShip(typed: string, cwd: string = process.cwd()): Request {
  const { length } = typed.trim();
  if (length > MAX_DESCRIPTION) {
    throw new Error(`That is ${count(length, "character")}; the limit is 4,000. Put the rest in a file, and name it.`);
  }
  const { options: given, text } = parseArguments(typed, SYNTAX);
  refuseSlips(typed, SYNTAX, cwd);
  const request = readRequest(given, text);
  if (!request.description || /^https?:\/\/\S+$/.test(request.description)) return request;
  // A `--yes` after a description may be its last word, and so gives no consent.
  const first = parseArguments(typed, { ...SYNTAX, trailing: false });
  const [, words = "", after = ""] = first.text.slice(text.length).match(/^((?:\s+--yes(?!\S))*)(.*)/is) ?? [];
  const last = parseArguments(after, SYNTAX).options;
  if (last.some(({ name }) => name === "yes"))
    throw new Error("That --yes could be part of the description. Put the options first, or the words in quotes.");
  return words ? { ...readRequest([...first.options, ...last], text + words), endsInYes: true } : request;
}

function readRequest(given: Option[], rest: string): Request {
  const options = readOptions(given);
  const [first = "", ...more] = rest.split(/\s+/);
  const word = first.toLowerCase();
  const action = ACTIONS.find((it) => it === word);
  if (action && more.length === 0) return { ...options, action };
  if (word === "watch" && /^(#?\d+|https?:\S+)?$/.test(more.join(" ")))
    return { ...options, action: "watch", pull: more[0] };
  if (action && more.length === 1 && (parseKey(more.join()) || /^(it|now|please|all|ship(ping)?)$/i.test(more.join())))
    throw new Error(`Use /ship ${action} with nothing after it: a repository has one journey.`);
  const key = first.replace(/[:,]$/, "");
  const stray = [first, ...(more.length === 1 && (action || parseKey(first) || parseIssue(key)) ? more : [])].find(
    (it) => /^--?[a-z]/i.test(it),
  );
  if (stray) throw usageError(help.ship, `/ship cannot use ${oneLine(stray, 40)}.`);
  if (/^https?:\/\/\S+\/pull\/\d+\S*$/.test(rest))
    throw new Error("That is a pull request. To look after it: /ship watch URL");
  if (!parseIssue(key) && parseKey(rest) && !(more.length > 0 && rest.includes("/")))
    return { ...options, action: "start", key: rest };
  if (parseIssue(key) || (keysIn(key).length > 0 && parseKey(key))) {
    return { ...options, action: "start", key, description: rest.slice(first.length).trim() || undefined };
  }
  if (options.plan && !rest) throw new Error("--plan needs work to plan: /ship --plan KEY, or a description.");
  return { ...options, action: "start", description: rest || undefined };
}
