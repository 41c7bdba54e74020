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

/** Throws if `fields` has a name that is not among `names`. A null asks for nothing, so it may have any name. */
export function refuseUnknownNames(fields: object, names: readonly string[], path = ""): void {
  const unknown = Object.entries(fields).filter(([key, value]) => value != null && !names.includes(key));
  if (unknown.length === 0) return;
  const named = unknown.slice(0, 10).map(([key]) => {
    const meant = nearestName(names, key);
    return `${JSON.stringify(path + key.slice(0, 80))}${meant ? ` (did you mean "${meant}"?)` : ""}`;
  });
  const known = `${path ? path.slice(0, -1) : "The tool"} takes ${names.join(", ") || "none"}`;
  throw new Error(`Unknown parameter ${named.join(", ")}. Nothing was done. ${known}.`);
}

/** `refuseUnknownNames` at every depth. An object with no listed properties is free-form. */
export function refuseUnknownParameters({ items, properties }: JsonSchema, value: unknown, path = ""): void {
  if (items && Array.isArray(value))
    for (const [at, item] of value.entries()) refuseUnknownParameters(items, item, `${path.slice(0, -1)}[${at}].`);
  if (!properties || !isRecord(value)) return;
  refuseUnknownNames(value, Object.keys(properties), path);
  for (const [key, child] of Object.entries(properties)) refuseUnknownParameters(child, value[key], `${path}${key}.`);
}

/** By the pairs of letters in common, which also finds `working_dir` for `workdir`. The start and the end count as letters. */
function nearestName(names: readonly string[], typed: string): string | undefined {
  const pairs = (name: string): string[] => [...`^${foldName(name)}$`.matchAll(/(?=(..))/g)].map((it) => `${it[1]}`);
  const own = pairs(typed.slice(0, 80));
  const likeness = (name: string): number =>
    pairs(name).filter((pair) => own.includes(pair)).length / (pairs(name).length + own.length);
  return names.filter((name) => likeness(name) >= 1 / 6).sort((a, b) => likeness(b) - likeness(a))[0];
}
