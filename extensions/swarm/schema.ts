import { type Static, type TUnsafe, Type } from "typebox";
import type { Fulfils } from "../../lib/contracts/by-name.ts";
import type { SwarmInput, SwarmOutput } from "../../lib/contracts/review.ts";
import { DESCRIPTION, PARAMETER, WHEN } from "./prompt.ts";
import type { Posting } from "./pull/posting.ts";
import type { Sections } from "./review/section-types.ts";

export const ACTIONS = ["review", "prove", "fix", "diff", "merge", "status", "kill", "clean"] as const;
export const ANGLES = [
  "correctness",
  "removed-behavior",
  "cross-file",
  "conventions",
  "efficiency",
  "reuse",
  "simplification",
  "altitude",
] as const;
export type Angle = (typeof ANGLES)[number];

export const EFFORTS = ["quick", "normal", "deep"] as const;
export type Effort = (typeof EFFORTS)[number];

export const MAX_ITEMS = 32;
export const MESSAGE_TYPE = "drydock-swarm";

export function choice<const T extends string>(values: readonly T[], description?: string): TUnsafe<T> {
  return Type.Unsafe<T>({ type: "string", enum: values, description });
}

const item = Type.Object({
  title: Type.String({ minLength: 1, maxLength: 200, description: PARAMETER.title }),
  task: Type.String({ minLength: 1, maxLength: 50_000, description: PARAMETER.task }),
  findings: Type.Optional(Type.Array(Type.Integer({ minimum: 1 }), { description: PARAMETER.itemFindings })),
});

export const parameters = Type.Object({
  action: choice(ACTIONS),
  target: Type.Optional(Type.String({ maxLength: 1000, description: PARAMETER.target })),
  comment: Type.Optional(Type.Boolean({ description: PARAMETER.comment })),
  scope: Type.Optional(choice(["uncommitted", "branch"], PARAMETER.scope)),
  base: Type.Optional(Type.String({ description: PARAMETER.base })),
  repos: Type.Optional(Type.Array(Type.String(), { maxItems: 20, description: PARAMETER.repos })),
  notes: Type.Optional(Type.String({ maxLength: 20_000, description: PARAMETER.notes })),
  angles: Type.Optional(Type.Array(choice(ANGLES), { description: PARAMETER.angles })),
  effort: Type.Optional(choice(EFFORTS, PARAMETER.effort)),
  prove: Type.Optional(Type.Boolean({ description: PARAMETER.prove })),
  fresh: Type.Optional(Type.Boolean({ description: PARAMETER.fresh })),
  budget: Type.Optional(Type.Integer({ minimum: 1, description: PARAMETER.budget })),
  model: Type.Optional(Type.String({ description: PARAMETER.model })),
  findings: Type.Optional(Type.Array(Type.Integer({ minimum: 1 }), { description: PARAMETER.findings })),
  items: Type.Optional(Type.Array(item, { maxItems: MAX_ITEMS, description: PARAMETER.items })),
  background: Type.Optional(Type.Boolean({ description: PARAMETER.background })),
  lanes: Type.Optional(Type.Array(Type.String(), { description: PARAMETER.lanes })),
  force: Type.Optional(Type.Boolean({ description: PARAMETER.force })),
});

/** The last three fields are for other features' code, and the model is not told of them. */
export type Request = Static<typeof parameters> & Pick<SwarmInput, "since" | "review" | "requestedBy">;

/** What scripts and other features get. Each action fills its own fields. */
export const outputSchema = Type.Object({
  text: Type.String(),
  runId: Type.Optional(Type.String()),
  complete: Type.Optional(Type.Boolean({ description: PARAMETER.complete })),
  findings: Type.Optional(
    Type.Array(
      Type.Object({
        number: Type.Integer(),
        file: Type.String(),
        line: Type.Integer(),
        severity: Type.String(),
        title: Type.String(),
        scenario: Type.String(),
        verdict: choice(["CONFIRMED", "PLAUSIBLE", "UNVERIFIED"]),
        proven: Type.Boolean(),
        status: Type.Optional(Type.String({ description: PARAMETER.status })),
      }),
    ),
  ),
  lanes: Type.Optional(
    Type.Array(
      Type.Object({
        slug: Type.String(),
        title: Type.String(),
        status: Type.String(),
        files: Type.Array(Type.String()),
        from: Type.Optional(Type.String()),
        requestedBy: Type.Optional(Type.String()),
        proofsPass: Type.Optional(Type.Boolean()),
      }),
    ),
  ),
});

/**
 * An action's result. `failed` means that it achieved nothing of what was asked. `root` is the folder that its paths
 * start from, if the files there are those that it speaks of.
 */
export type Outcome = SwarmOutput & {
  failed?: boolean;
  posting?: Posting;
  jobId?: string;
  root?: string;
  /** What the terminal draws in place of the text. */
  sections?: Sections;
  hasDiff?: boolean;
};

export const TOOL = {
  name: "swarm",
  description: DESCRIPTION,
  when: WHEN,
  parameters,
  outputSchema,
  exposure: "deferred",
  // A review or merge must see the edits that the same message made before it.
  executionMode: "sequential",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
} as const satisfies Fulfils<"swarm", Request, Static<typeof outputSchema>>;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL, MESSAGE_TYPE };
