// Codex sends an output schema in OpenAI's strict mode, which wants every object closed and every property required.
import type { TSchema } from "typebox";
import { isRecord, type JsonSchema } from "../../base/schema.ts";

/** The schema as JSON, with each optional property required but allowed to be null. */
export function strictSchema(schema: TSchema): string {
  return JSON.stringify(schema, (_key, node: unknown) => {
    if (!isRecord(node) || node.type !== "object") return node;
    const { properties = {}, required = [] } = node as JsonSchema;
    const nullable = Object.entries(properties).map(([name, property]) => [
      name,
      required.includes(name) ? property : { anyOf: [property, { type: "null" }] },
    ]);
    const strict = { properties: Object.fromEntries(nullable), required: Object.keys(properties) };
    return { ...node, ...strict, additionalProperties: false };
  });
}

/** An answer to the strict schema as the first schema has it: an optional property that is null is left out. */
export function withoutNulls({ items, properties, required = [] }: JsonSchema, value: unknown): unknown {
  if (items && Array.isArray(value)) return value.map((item) => withoutNulls(items, item));
  if (!properties || !isRecord(value)) return value;
  const given = Object.entries(value).filter(([name, item]) => item !== null || required.includes(name));
  return Object.fromEntries(given.map(([name, item]) => [name, withoutNulls(properties[name] ?? {}, item)]));
}
