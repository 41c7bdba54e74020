import { type Static, Type } from "typebox";
import type { Fulfils } from "../../lib/contracts/by-name.ts";
import { DESCRIPTIONS, FIELDS, WHEN } from "./prompt.ts";

const STATUSES = ["active", "paused", "blocked", "budgetLimited", "complete"] as const;

const steps = Type.Array(Type.Object({ text: Type.String({ minLength: 1, maxLength: 500 }), done: Type.Boolean() }), {
  maxItems: 100,
  description: FIELDS.steps,
});

const createParameters = Type.Object({
  objective: Type.String(),
  token_budget: Type.Optional(Type.Integer({ minimum: 1, description: FIELDS.budget })),
  check: Type.Optional(Type.String({ description: FIELDS.check })),
});

/** Unknown keys are refused, so that an attempt to change the check or the budget is not silently dropped. */
const updateParameters = Type.Object(
  {
    status: Type.Optional(Type.Unsafe<"complete" | "blocked">({ type: "string", enum: ["complete", "blocked"] })),
    reason: Type.Optional(Type.String({ maxLength: 8000, description: FIELDS.reason })),
    steps: Type.Optional(steps),
  },
  { additionalProperties: false },
);

const outputSchema = Type.Object({
  goal: Type.Union([
    Type.Null(),
    Type.Object({
      id: Type.String(),
      objective: Type.String(),
      status: Type.Unsafe<(typeof STATUSES)[number]>({ type: "string", enum: STATUSES }),
      reason: Type.Optional(Type.String()),
      steps,
      check: Type.Optional(Type.String()),
      tokenBudget: Type.Optional(Type.Number()),
      costBudget: Type.Optional(Type.Number()),
      timeLimitMs: Type.Optional(Type.Number()),
      tokens: Type.Number(),
      cost: Type.Optional(Type.Number()),
      activeMs: Type.Number(),
    }),
  ]),
});

export type CreateRequest = Static<typeof createParameters>;
export type UpdateRequest = Static<typeof updateParameters>;

const shared = {
  exposure: "deferred",
  when: WHEN,
  outputSchema,
} as const;

export const CREATE_GOAL = {
  name: "create_goal",
  ...shared,
  description: DESCRIPTIONS.create,
  parameters: createParameters,
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
} as const satisfies Fulfils<"create_goal", CreateRequest, Static<typeof outputSchema>>;

export const GET_GOAL = {
  name: "get_goal",
  ...shared,
  description: DESCRIPTIONS.get,
  parameters: Type.Object({}),
  annotations: { readOnlyHint: true, openWorldHint: false },
} as const;

export const UPDATE_GOAL = {
  name: "update_goal",
  ...shared,
  description: DESCRIPTIONS.update,
  parameters: updateParameters,
  // The check must see the edits that the same message made before it.
  executionMode: "sequential",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
} as const satisfies Fulfils<"update_goal", UpdateRequest, Static<typeof outputSchema>>;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { CREATE_GOAL, GET_GOAL, UPDATE_GOAL };
