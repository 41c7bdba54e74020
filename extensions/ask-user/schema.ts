import { type Static, Type } from "typebox";

const option = Type.Object({ label: Type.String(), description: Type.Optional(Type.String()) });
const question = Type.Object({
  question: Type.String(),
  options: Type.Array(option, { minItems: 2, maxItems: 5 }),
  allow_multiple: Type.Optional(Type.Boolean()),
});
export const parameters = Type.Object({ questions: Type.Array(question, { minItems: 1, maxItems: 5 }) });

export type Question = Static<typeof question>;

export interface Answer {
  question: string;
  /** Numbered from 1, in the order of the options. */
  chosen: { number: number; label: string }[];
  typed?: string;
}

export interface Outcome {
  status: "answered" | "dismissed" | "never_shown" | "interrupted";
  answers: Answer[];
}

/** Folds the older one-question call, lists sent as JSON text and bare labels. Validation names what is still wrong. */
export function prepareArguments(args: unknown): Static<typeof parameters> {
  const call = Object(args);
  const given = call.questions ?? (call.question === undefined ? undefined : call);
  const questions = listOf(given).map((one) => {
    const { question, options, allow_multiple, multiSelect } = Object(one);
    const many = allow_multiple ?? multiSelect;
    const labelled = listOf(options).map((it) => (typeof it === "string" ? { label: it } : it));
    return { question, options: labelled, ...(many == null ? {} : { allow_multiple: many }) };
  });
  return { questions } as Static<typeof parameters>;
}

function listOf(value: unknown): unknown[] {
  if (typeof value !== "string") return [value ?? []].flat();
  try {
    return [JSON.parse(value)].flat();
  } catch (error) {
    throw new Error(`Expected a list, but got text that is not valid JSON: ${value.slice(0, 80)}`, { cause: error });
  }
}
