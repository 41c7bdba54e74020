import type { Static } from "typebox";
import { coerceToSchema, isRecord, type JsonSchema } from "../../lib/base/schema.ts";
import { MAX_ARRAY_DEPTH, type Parameters, TOOL } from "./schema.ts";

function hasDeeperArrays(value: unknown, depth: number): boolean {
  return Array.isArray(value) && (depth === 0 || value.some((it) => hasDeeperArrays(it, depth - 1)));
}

/** pi's own error for arrays that nest too deep says that it expected a string. */
export function prepareArguments(given: unknown): Static<Parameters> {
  if (isRecord(given) && hasDeeperArrays(given.args, MAX_ARRAY_DEPTH))
    throw new Error(
      `\`args\` may have at most ${MAX_ARRAY_DEPTH} arrays directly inside each other. Put the inner ones in an object.`,
    );
  return coerceToSchema(TOOL.parameters as JsonSchema, given) as Static<Parameters>;
}
