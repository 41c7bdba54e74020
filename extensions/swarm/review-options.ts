// The words after `/swarm review`: options, and notes that stay text.
import { Value } from "typebox/value";
import { describeSchema, type JsonSchema, tidy } from "../../lib/schema.ts";
import { oneLine } from "../../lib/text.ts";
import { parameters, type Request } from "./schema.ts";

export const WITH_VALUE = ["scope", "base", "repos", "angles", "effort", "model", "budget"];
export const SWITCHES = ["prove", "fresh"];

interface Word {
  /** As typed, with the spaces after it. */
  text: string;
  option?: { name: string; value: string; dashed: boolean };
}

const VALUE = `"[^"]*"|'[^']*'|\\S+`;
const WORD = new RegExp(
  [
    `--(?<name>${WITH_VALUE.join("|")})(?:=|\\s+)(?<value>${VALUE})`,
    `--(?<flag>${SWITCHES.join("|")})(?:=(?<on>\\S+))?(?!\\S)`,
    `(?<bare>${[...WITH_VALUE, ...SWITCHES].join("|")})=(?<given>${VALUE})`,
    // What the notes quote is text, whatever it holds.
    "\"[^\"]*\"|“[^”]*”|`[^`]*`|'[^']*'(?!\\w)|--\\s.*|\\S+",
  ]
    .map((pattern) => `(?:${pattern})\\s*`)
    .join("|"),
  "gis",
);

/** Notes that start like this are about branches, and do not ask for a review of one. */
const ABOUT_BRANCHES = /^branch\s+(names?|protection|coverage|prediction)\b/i;

/**
 * `--name value` is an option before and after the notes, and text between two of their words. `name=value` is an
 * option only where there are no notes, and all after `--` is notes.
 */
export function reviewOptions(text: string): Partial<Request> {
  const words = [...text.matchAll(WORD)].map(({ 0: text, groups = {} }): Word => {
    const name = (groups.name ?? groups.flag ?? groups.bare)?.toLowerCase();
    const value = (groups.value ?? groups.on ?? groups.given ?? "true").replace(/^(["'])(.*)\1$/s, "$2");
    return { text, option: name ? { name, value, dashed: !groups.bare } : undefined };
  });
  const first = words.find(({ option }) => !option);
  const scope = first?.text.match(/^(?:--)?(branch|uncommitted)\s*$/i)?.[1];
  const leads = first && words.slice(0, words.indexOf(first)).every(({ option }) => option?.name !== "scope");
  const isSubject = first && ABOUT_BRANCHES.test(first.text + (words[words.indexOf(first) + 1]?.text ?? ""));
  if (first && scope && leads && !isSubject) first.option = { name: "scope", value: scope, dashed: true };
  const hasNotes = words.some(({ option }) => !option);
  const isNote = ({ option }: Word): boolean => !option || (hasNotes && !option.dashed);
  const [from, to] = [words.findIndex(isNote), words.findLastIndex(isNote)];
  const options: Record<string, unknown> = {};
  let notes = "";
  for (const [at, word] of words.entries()) {
    const { name = "", value = "" } = word.option ?? {};
    if (from <= at && at <= to) notes += word.text;
    else options[name] = checked(name, value);
  }
  if (/^--[a-z]/i.test(notes)) {
    const known = [...WITH_VALUE, ...SWITCHES].map((name) => `--${name}`).join(", ");
    throw new Error(
      `${oneLine(notes.replace(/\s.*/s, ""), 40)} is no option, or has no value. review takes: ${known}.`,
    );
  }
  notes = notes.replace(/^--\s/, "").trim();
  return notes ? { ...options, notes: checked("notes", notes) as string } : options;
}

function schemaOf(name: string): JsonSchema {
  return (parameters.properties as Record<string, JsonSchema>)[name] as JsonSchema;
}

function checked(name: string, text: string): unknown {
  const schema = schemaOf(name);
  const value = tidy(schema, schema.items ? text.split(",").filter(Boolean) : text);
  if (!Value.Check(schema, value))
    throw new Error(`${name} is "${oneLine(text, 60)}", but must be ${describeSchema(schema)}.`);
  return value;
}
