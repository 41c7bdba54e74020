// Field values as people say them, turned into what a create or transition screen takes.
import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { listSome, oneLine } from "../../lib/base/text.ts";
import { markdownToAdf } from "./adf-write.ts";
import type { Jira } from "./client.ts";
import type { FieldMeta, RichText } from "./types.ts";
import { adfToWiki } from "./wiki.ts";

export function richText(jira: Jira, markdown: string): RichText {
  const doc = markdownToAdf(markdown);
  return jira.cloud ? doc : adfToWiki(doc);
}

export const listNames = (names: string[]): string =>
  listSome(
    names.map((name) => oneLine(name)),
    50,
  );

const choicesOf = ({ allowedValues = [] }: FieldMeta): string =>
  listNames(allowedValues.map(({ name, value, id }) => name ?? value ?? String(id)));

/** Adds `given` to `set`. Throws, before anything is sent, for an unknown field or value and for each missing one. */
export function fillFields(
  jira: Jira,
  screen: FieldMeta[],
  set: Record<string, unknown>,
  given: Record<string, unknown> = {},
): Record<string, unknown> {
  const values = { ...set };
  for (const [name, value] of Object.entries(given)) {
    const matches = screen.filter((it) => equalsIgnoringCase(it.fieldId, name) || equalsIgnoringCase(it.name, name));
    const field =
      matches.find((it) => equalsIgnoringCase(it.fieldId, name)) ?? (matches.length === 1 ? matches[0] : undefined);
    if (!field) {
      const known = listNames((matches[0] ? matches : screen).map((it) => `${it.name} (${it.fieldId})`)) || "none";
      throw new Error(`"${oneLine(name)}" names no single field that can be set here. The fields are: ${known}.`);
    }
    if (value === null || value === "") continue;
    const many = field.schema?.type === "array" && !field.schema.custom?.endsWith("gh-sprint");
    values[field.fieldId] = many ? [value].flat().map((it) => convert(jira, field, it)) : convert(jira, field, value);
  }
  // Jira lists the reporter as required, and fills it in itself.
  const missing = screen.filter((it) => it.required && !it.hasDefaultValue && !values[it.fieldId]);
  const lines = missing
    .filter(({ fieldId }) => fieldId !== "reporter" && values[fieldId] !== 0)
    .map((it) => `- ${oneLine(it.name)} (${it.fieldId}): ${choicesOf(it) || (it.schema?.type ?? "text")}`);
  if (lines.length === 0) return values;
  throw new Error(`Nothing was changed. Jira requires these too; give them in \`fields\`:\n${lines.join("\n")}`);
}

/** An object is taken to be in Jira's own form already. */
function convert(jira: Jira, field: FieldMeta, value: unknown): unknown {
  if (typeof value === "object") return value;
  const { fieldId, allowedValues, schema = {} } = field;
  const text = String(value);
  if (allowedValues?.length) {
    const choice =
      allowedValues.find((it) => equalsIgnoringCase(it.name ?? it.value ?? "", text)) ??
      allowedValues.find(({ id }) => id === text);
    if (choice) return { id: choice.id };
    throw new Error(`"${oneLine(text)}" is no value of ${oneLine(field.name)}. Allowed: ${choicesOf(field)}.`);
  }
  if (/^(description|environment)$/.test(fieldId) || schema.custom?.endsWith(":textarea")) return richText(jira, text);
  switch (schema.items ?? schema.type) {
    case "user":
      return jira.cloud ? { accountId: text } : { name: text };
    case "number":
      if (!text.trim() || !Number.isFinite(Number(text))) throw new Error(`${oneLine(field.name)} takes a number.`);
      return Number(text);
    case "issuelink":
      return { key: text.trim().toUpperCase() };
    case "string":
      return text;
    default:
      return value;
  }
}
