import type { JsonSchema } from "./schema.ts";

/** What a schema accepts, as the end of the sentence "it must be …". */
export function describeSchema(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map((choice) => JSON.stringify(choice)).join(" or ");
  if (schema.items) {
    return `a list${schema.maxItems ? ` of at most ${schema.maxItems}` : ""}, each ${describeSchema(schema.items)}`;
  }
  if (!schema.type) return "any value";
  if (schema.type === "boolean") return "true or false";
  if (schema.type === "object") return "an object";
  if (schema.type === "string") return "text";
  const words = [schema.type === "integer" ? "a whole number" : "a number"];
  if (schema.minimum !== undefined) words.push(`from ${schema.minimum}`);
  if (schema.exclusiveMinimum !== undefined) words.push(`above ${schema.exclusiveMinimum}`);
  if (schema.maximum !== undefined) words.push(`up to ${schema.maximum}`);
  return words.join(" ");
}
