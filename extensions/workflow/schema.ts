import { Type } from "typebox";
import { DESCRIPTION, PARAMETER, WHEN } from "./prompt.ts";

export const MAX_ARRAY_DEPTH = 3;

/** Some providers want a type on every node and items in every array, and take no `$ref`. So arrays nest only so deep. */
function anyJson(arrayDepth: number): object {
  const plain = ["string", "number", "boolean", "object", "null"].map((type) => ({ type }));
  return { anyOf: arrayDepth > 0 ? [...plain, { type: "array", items: anyJson(arrayDepth - 1) }] : plain };
}

const parameters = Type.Object({
  script: Type.Optional(Type.String({ description: PARAMETER.script })),
  name: Type.Optional(Type.String({ maxLength: 200, description: PARAMETER.name })),
  args: Type.Optional(Type.Unsafe<unknown>({ ...anyJson(MAX_ARRAY_DEPTH), description: PARAMETER.args })),
  concurrency: Type.Optional(Type.Integer({ minimum: 1, maximum: 64, description: PARAMETER.concurrency })),
  token_budget: Type.Optional(Type.Integer({ minimum: 1, description: PARAMETER.token_budget })),
  resume_from_run_id: Type.Optional(Type.String({ description: PARAMETER.resume_from_run_id })),
  background: Type.Optional(Type.Boolean({ description: PARAMETER.background })),
});
export type Parameters = typeof parameters;

const outputSchema = Type.Object({
  runId: Type.String(),
  status: Type.String(),
  result: Type.Optional(Type.Unknown()),
  text: Type.String(),
});

export const TOOL = {
  name: "workflow",
  description: DESCRIPTION,
  when: WHEN,
  parameters,
  outputSchema,
  exposure: "deferred",
  // Lanes must see the edits that the same message made before.
  executionMode: "sequential",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
} as const;

/** The shipped workflows, named here so that starting pi reads no script. */
const SHIPPED = {
  "deep-research": "Research a question on the web, and check the claims",
  "adversarial-review": "Find faults in something, and try to refute each",
  "multi-perspective": "Weigh a question from several points of view",
  "codebase-audit": "Audit the project area by area",
};
/** What must follow the command of a shipped workflow. */
const NEEDS: Record<string, string> = {
  "deep-research": "question",
  "adversarial-review": "subject",
  "multi-perspective": "question",
};

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { SHIPPED, NEEDS, TOOL };
