// What /ship accepts.
import { type Option, parseArguments, type Syntax } from "../../lib/base/arguments.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import { keysIn, parseKey } from "../../lib/domain/card.ts";

/** The description, with the text that we add to it, must fit in a goal's objective. */
const MAX_DESCRIPTION = 4000;
const ACTIONS = ["status", "stop", "resume", "help"] as const;
/** Options stand first or last, so a description can speak of `--check` without giving it. */
const SYNTAX: Syntax = { values: ["check"], switches: ["yes"], trailing: true };

export const USAGE = `/ship KEY: take a Jira card to a draft pull request with green checks
/ship DESCRIPTION: the same from your own words
/ship: the same for the work on this branch
/ship status, /ship stop, /ship resume
--yes: push and comment without asking; put it before a description
--check "COMMAND": how the project's tests run`;

export interface Request {
  action: (typeof ACTIONS)[number] | "start" | "watch";
  /** For `watch`: the pull request's number or URL. */
  pull?: string;
  yes: boolean;
  check?: string;
  key?: string;
  description?: string;
  /** The description ends in `--yes`, which the user may have meant as the option. */
  endsInYes?: true;
}

function readOptions(given: Option[]): Pick<Request, "yes" | "check"> {
  const options: Pick<Request, "yes" | "check"> = { yes: false };
  for (const { name, value } of given) {
    if (name === "yes" && value !== undefined) throw new Error("--yes takes no value. Leave it out to be asked.");
    if (name === "yes") options.yes = true;
    else if (value?.trim()) options.check = value.trim();
    else throw new Error('--check needs a command, as in --check "make test".');
  }
  return options;
}

export function parseShip(typed: string): Request {
  const { length } = typed.trim();
  if (length > MAX_DESCRIPTION) {
    throw new Error(`That is ${count(length, "character")}; the limit is 4,000. Put the rest in a file, and name it.`);
  }
  const { options: given, text } = parseArguments(typed, SYNTAX);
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
  const word = first.toLowerCase().replace(/^(--help|-h)$/, "help");
  const action = ACTIONS.find((it) => it === word);
  if (action && more.length === 0) return { ...options, action };
  if (word === "watch" && /^(#?\d+|https?:\S+)?$/.test(more.join(" ")))
    return { ...options, action: "watch", pull: more[0] };
  // As descriptions these would start work that nobody wants.
  if (/^(cancel|pause|abort|continue)$/i.test(rest)) throw new Error("Use /ship stop or /ship resume.");
  if (action && more.length === 1 && (parseKey(more.join()) || /^(it|now|please|all|ship(ping)?)$/i.test(more.join())))
    throw new Error(`Use /ship ${action} with nothing after it: a repository has one journey.`);
  const stray = [first, ...(more.length === 1 && (action || parseKey(first)) ? more : [])].find((it) =>
    /^--?[a-z]/i.test(it),
  );
  if (stray) throw new Error(`/ship cannot use ${oneLine(stray, 40)}.\n${USAGE}`);
  if (parseKey(rest) && !(more.length > 0 && rest.includes("/"))) return { ...options, action: "start", key: rest };
  const key = first.replace(/[:,]$/, "");
  if (keysIn(key).length > 0 && parseKey(key)) {
    return { ...options, action: "start", key, description: rest.slice(first.length).trim() || undefined };
  }
  return { ...options, action: "start", description: rest || undefined };
}
