import type { Static } from "typebox";
import type { parameters } from "./schema.ts";

/** Folds the older one-question call, lists sent as JSON text and bare labels. What is still wrong is kept, to be named. */
export function prepareArguments(args: unknown): Static<typeof parameters> {
  const call = Object(args);
  const isOne = call.questions == null && call.question !== undefined;
  const given = isOne ? call : call.questions;
  const questions = listOf(given).map((one) => {
    const { question, options, allow_multiple, multiSelect, ...unknown } =
      typeof one === "object" ? Object(one) : Object();
    const many = allow_multiple ?? multiSelect;
    const labelled = listOf(options).map((it) => (typeof it === "string" ? { label: it } : it));
    return { ...unknown, question, options: labelled, ...(many == null ? {} : { allow_multiple: many }) };
  });
  return { ...(isOne || typeof args !== "object" ? {} : call), questions } as Static<typeof parameters>;
}

function listOf(value: unknown): unknown[] {
  if (typeof value !== "string") return [value ?? []].flat();
  try {
    return [JSON.parse(value)].flat();
  } catch (error) {
    throw new Error(`Expected a list, but got text that is not valid JSON: ${value.slice(0, 80)}`, { cause: error });
  }
}
