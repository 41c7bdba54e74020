// What /swarm review accepts: a target, options, and notes that stay text.
import { Value } from "typebox/value";
import { type Arguments, parseArguments, type Syntax } from "../../lib/base/arguments.ts";
import { describeSchema } from "../../lib/base/describe-schema.ts";
import { coerceToSchema, type JsonSchema } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import { parseTokenBudget } from "../../lib/domain/budget.ts";
import help from "./help.json" with { type: "json" };
import { isSpeltAsTarget } from "./review/target/words.ts";
import { parameters, type Request } from "./schema.ts";

export const WITH_VALUE = ["target", "scope", "base", "repos", "angles", "effort", "model", "budget"];
export const SWITCHES = ["prove", "fresh", "comment"];

/** Notes that start with "branch names" and the like are about branches, and do not ask for a review of one. */
const SCOPE_WORD = /^(?!branch\s+(?:names?|protection|coverage|prediction)\b)(?:--)?(branch|uncommitted)(?!\S)/i;
const SYNTAX: Syntax = {
  values: WITH_VALUE,
  switches: SWITCHES,
  trailing: true,
  separator: true,
  undashed: true,
  firstWord: { name: "scope", pattern: SCOPE_WORD },
};

export function reviewOptions(typed: string): Partial<Request> {
  const { options, text, badOption } = withTarget(typed, parseArguments(typed, SYNTAX));
  if (badOption) throw usageError(help.swarm, `${oneLine(badOption, 40)} is no option, or has no value.`, "review");
  const given = text ? [...options, { name: "notes", value: text }] : options;
  return Object.fromEntries(given.map(({ name, value = "true" }) => [name, checked(name, value)]));
}

/** Takes the target off the front of the text, where its spelling or the word `branch` leaves no doubt that it is one. */
function withTarget(typed: string, parsed: Arguments): Arguments {
  const { options, text, badOption } = parsed;
  const [, word = "", rest = ""] = text.match(/^(\S+)\s*(.*)$/s) ?? [];
  if (!word || badOption || isMarkedAsNotes(typed, text) || options.some(({ name }) => name === "target"))
    return parsed;
  const scope = options.find(({ name }) => name === "scope");
  const isNamed = scope?.value?.toLowerCase() === "branch" && !/scope[=\s]+branch/i.test(typed);
  const more = parseArguments(rest, { ...SYNTAX, firstWord: undefined });
  if (scope ? !isNamed || (rest !== "" && !/^--\s/.test(rest)) : !isSpeltAsTarget(word.replace(/(?<=^#\d+)[:,]$/, "")))
    return parsed;
  const target = { name: "target", value: word.replace(/[:,]$/, "") };
  return { ...more, options: [...options.filter((it) => it !== scope), target, ...more.options] };
}

export function isMarkedAsNotes(typed: string, notes: string): boolean {
  return typed.match(/(?:^|\s)--\s+(.*)$/s)?.[1]?.trim() === notes;
}

function schemaOf(name: string): JsonSchema {
  return (parameters.properties as Record<string, JsonSchema>)[name] as JsonSchema;
}

function checked(name: string, text: string): unknown {
  if (name === "budget") return parseTokenBudget(text);
  const schema = schemaOf(name);
  const value = coerceToSchema(schema, schema.items ? text.split(",").filter(Boolean) : text);
  if (!Value.Check(schema, value))
    throw new Error(`${name} is "${oneLine(text, 60)}", but must be ${describeSchema(schema)}.`);
  return value;
}
