// Reading values against a JSON schema the way people and models really write them.

/** The parts of JSON Schema that we look at. */
export interface JsonSchema {
  type?: string;
  enum?: readonly unknown[];
  properties?: Record<string, JsonSchema>;
  required?: readonly string[];
  items?: JsonSchema;
  description?: string;
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  maxItems?: number;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A name in lower case, without its spaces, hyphens and underscores. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** The key or choice among `names` that `typed` spells: `Always Approve` is `always-approve`. An exact match wins. */
export function findName<Name extends string>(names: readonly Name[], typed: string): Name | undefined {
  return names.find((name) => name === typed) ?? names.find((name) => foldName(name) === foldName(typed));
}

/** Equal but for letter case and outer spaces. For other people's names, such as a model's, where a hyphen counts. */
export function equalsIgnoringCase(a: string, b: string): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase();
}

/**
 * Corrects values whose meaning is clear: a choice in another spelling, a quoted number or boolean, or a single value
 * where a list is expected.
 */
export function coerceToSchema(schema: JsonSchema, value: unknown): unknown {
  const { items, properties } = schema;
  if (items && value !== undefined && value !== null) return [value].flat().map((item) => coerceToSchema(items, item));
  if (properties && isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, coerceToSchema(properties[key] ?? {}, item)]),
    );
  }
  if (typeof value !== "string") return value;
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  if (choices) {
    const name = findName(choices.map(String), value);
    return choices.find((choice) => String(choice) === name) ?? value;
  }
  const numeric = schema.type === "integer" || schema.type === "number";
  return numeric && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
}
