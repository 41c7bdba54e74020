// The fields of a JSON object that somebody may have edited by hand.
import { findName } from "./schema.ts";

export type Fields = Record<string, unknown>;

/** The key as the object spells it, so that writing to it does not add a second key in another spelling. */
export function keyOf(record: Fields, name: string): string {
  return findName(Object.keys(record), name) ?? name;
}

/** A field's value, however its name is spelt. `null` counts as absent. */
export function field(record: Fields, name: string): unknown {
  return record[keyOf(record, name)] ?? undefined;
}
