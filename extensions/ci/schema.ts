import { type Static, type TUnsafe, Type } from "typebox";
import type { Fulfils } from "../../lib/contracts/by-name.ts";
import { DESCRIPTION, RUN_ID, WHEN } from "./prompt.ts";

const oneOf = <T extends string>(...choices: T[]): TUnsafe<T> => Type.Unsafe<T>({ type: "string", enum: choices });

const parameters = Type.Object({
  action: oneOf("status", "logs", "wait", "rerun"),
  runId: Type.Optional(Type.Integer({ minimum: 1, maximum: Number.MAX_SAFE_INTEGER, description: RUN_ID })),
});

const text = Type.String();
const STATES = ["passed", "failed", "pending", "never_started"] as const;
const failsOnBase = Type.Optional(Type.Boolean());
const check = { name: text, state: oneOf(...STATES), detail: text, url: text, failsOnBase };
const CAUSES = [
  "failed",
  "fails_on_base",
  "flaky",
  "pending",
  "needs_person",
  "draft",
  "required_missing",
  "skipped",
  "no_run",
  "no_ci",
  "not_pushed",
  "unreadable",
  "no_verdict",
] as const;

/** `CiReport` in lib/contracts/ci.ts explains the fields. */
const outputSchema = Type.Object({
  state: oneOf(...STATES, "not_pushed", "unknown"),
  cause: Type.Optional(oneOf(...CAUSES)),
  summary: text,
  commit: Type.Optional(text),
  branch: Type.Optional(text),
  runs: Type.Array(Type.Object({ id: Type.Integer(), commit: text, ...check })),
  checks: Type.Array(Type.Object(check)),
  missing: Type.Array(text),
  waitsForReady: Type.Boolean(),
  needsPerson: Type.Array(Type.Object(check)),
  failures: Type.Array(
    Type.Object({
      runId: Type.Integer(),
      jobId: Type.Integer(),
      job: text,
      step: Type.Optional(text),
      annotations: Type.Array(text),
      excerpt: text,
      logPath: Type.Optional(text),
      failsOnBase,
      looksFlaky: Type.Boolean(),
      notes: Type.Array(text),
    }),
  ),
  notes: Type.Array(text),
  waitId: Type.Optional(text),
});

export type Request = Static<typeof parameters>;

export const TOOL = {
  name: "ci",
  description: DESCRIPTION,
  when: WHEN,
  parameters,
  outputSchema,
  exposure: "deferred",
  // It must see a push that the same message made before it.
  executionMode: "sequential",
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
} as const satisfies Fulfils<"ci", Request, Static<typeof outputSchema>>;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL };
