import { type Static, Type } from "typebox";
import { DESCRIPTION } from "./prompt.ts";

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

const TOOL = {
  name: "ask_user",
  description: DESCRIPTION,
  parameters,
  annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
} as const;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL };
