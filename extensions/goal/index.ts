import { type Static, Type } from "typebox";
import { feature, lazy } from "../../lib/app/feature.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import type { Driver } from "./driver.ts";
import { DESCRIPTIONS, FIELDS, WHEN } from "./prompt.ts";

const steps = Type.Array(Type.Object({ text: Type.String({ minLength: 1, maxLength: 500 }), done: Type.Boolean() }), {
  maxItems: 100,
  description: FIELDS.steps,
});

const createParameters = Type.Object({
  objective: Type.String(),
  token_budget: Type.Optional(Type.Integer({ minimum: 1, description: FIELDS.budget })),
  check: Type.Optional(Type.String({ description: FIELDS.check })),
});

/** Closed, so that a try at changing the check or the budget is refused and not silently dropped. */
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
      status: Type.String({ enum: ["active", "paused", "blocked", "budgetLimited", "complete"] }),
      reason: Type.Optional(Type.String()),
      steps,
      check: Type.Optional(Type.String()),
      tokenBudget: Type.Optional(Type.Number()),
      tokens: Type.Number(),
      activeMs: Type.Number(),
    }),
  ]),
});

export type Creation = Static<typeof createParameters>;
export type Update = Static<typeof updateParameters>;

const about = { name: "goal", summary: "/goal: works unattended until an objective is met" };

export default feature(about, async (pi, dock) => {
  const view = await dock.tools.view();
  const frame = { tags: ["output", "findings"] };
  let loaded: Promise<Driver> | undefined;
  const driver = (): Promise<Driver> =>
    (loaded ??= lazy(() => import("./driver.ts")).then((it) => new it.Driver(dock)));
  const tools = () => lazy(() => import("./tools.ts"));
  const shared = { exposure: "deferred", outputSchema } as const;
  // The check passes the gate by itself, as a bash call, when it is about to run.
  const traits = { when: WHEN, effects: () => ({}) };

  dock.tools.add(
    pi,
    {
      ...shared,
      name: "create_goal",
      label: "create_goal",
      description: DESCRIPTIONS.create,
      parameters: createParameters,
      annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
      prepareArguments: dock.tools.tidier(createParameters),
      ...view?.rows<Creation>("create_goal", (it) => [it.objective], frame),
      execute: async (_id, request) => (await tools()).createGoal(await driver(), request),
    },
    traits,
  );
  dock.tools.add(
    pi,
    {
      ...shared,
      name: "get_goal",
      label: "get_goal",
      description: DESCRIPTIONS.get,
      parameters: Type.Object({}),
      annotations: { readOnlyHint: true, openWorldHint: false },
      ...view?.rows("get_goal", () => [], frame),
      execute: async () => (await tools()).getGoal(await driver()),
    },
    traits,
  );
  dock.tools.add(
    pi,
    {
      ...shared,
      name: "update_goal",
      label: "update_goal",
      description: DESCRIPTIONS.update,
      parameters: updateParameters,
      // The check must see the edits that the same message made before it.
      executionMode: "sequential",
      annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
      prepareArguments: dock.tools.tidier(updateParameters),
      ...view?.rows<Update>("update_goal", (it) => [it.steps && "steps", it.status, it.reason], frame),
      execute: async (_id, request, signal, onUpdate) =>
        (await tools()).updateGoal(await driver(), request, { signal, onUpdate }),
    },
    traits,
  );

  pi.registerCommand("goal", {
    description: "Work until an objective is met: OBJECTIVE, pause, resume, clear, check COMMAND, budget TOKENS",
    getArgumentCompletions: (prefix) =>
      ["pause", "resume", "clear", "check", "budget"]
        .filter((word) => word.startsWith(prefix) && word !== prefix)
        .map((word) => ({ value: word, label: word })),
    handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).goalCommand(await driver(), args, ctx),
  });

  let reopened = false;
  pi.on("session_start", ({ reason }) => {
    reopened = reason !== "reload";
  });
  // Only for its replays: the store writes the entries, because use changes without one.
  dock.state<Goal | null>(
    "goal",
    () => null,
    async (goal) => {
      if (goal || loaded) (await driver()).open(reopened);
      reopened = false;
    },
  );
});
