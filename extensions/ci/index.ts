import { type Static, Type } from "typebox";
import { feature, lazy } from "../../lib/app/feature.ts";
import { DESCRIPTION, RUN_ID, WHEN } from "./prompt.ts";

const parameters = Type.Object({
  action: Type.Unsafe<"status" | "logs" | "wait" | "rerun">({
    type: "string",
    enum: ["status", "logs", "wait", "rerun"],
  }),
  runId: Type.Optional(Type.Integer({ minimum: 1, maximum: Number.MAX_SAFE_INTEGER, description: RUN_ID })),
});

const text = Type.String();
const STATES = ["passed", "failed", "pending", "never_started"];
const check = { name: text, state: Type.String({ enum: STATES }), detail: text, url: text };

/** `CiReport` in lib/domain/github/ci.ts explains the fields. */
const outputSchema = Type.Object({
  state: Type.String({ enum: [...STATES, "not_pushed", "unknown"] }),
  summary: text,
  commit: Type.Optional(text),
  branch: Type.Optional(text),
  runs: Type.Array(Type.Object({ id: Type.Integer(), commit: text, ...check })),
  checks: Type.Array(Type.Object(check)),
  failures: Type.Array(
    Type.Object({
      runId: Type.Integer(),
      jobId: Type.Integer(),
      job: text,
      step: Type.Optional(text),
      annotations: Type.Array(text),
      excerpt: text,
      logPath: Type.Optional(text),
      notes: Type.Array(text),
    }),
  ),
  notes: Type.Array(text),
  waitId: Type.Optional(text),
});

export type Request = Static<typeof parameters>;

export default feature(
  {
    name: "ci",
    summary: "ci, /ci: GitHub's runs, their errors, and waiting for them",
    needs: async (dock) => (await lazy(() => import("./needs.ts"))).needs(dock),
  },
  async (pi, dock) => {
    const view = dock.tools.drawn ? await lazy(() => import("./render.ts")) : undefined;
    dock.tools.add(
      pi,
      {
        name: "ci",
        label: "ci",
        description: DESCRIPTION,
        parameters,
        outputSchema,
        exposure: "deferred",
        // It must see a push that the same message made before it.
        executionMode: "sequential",
        annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
        prepareArguments: dock.tools.tidier(parameters),
        ...view?.renderers,
        async execute(_id, request, signal, _onUpdate, ctx) {
          const { act } = await lazy(() => import("./actions.ts"));
          const { text, report } = await act(dock, request, ctx.cwd, signal);
          const failures = report.failures.map(({ job, step }) => ({ job, step }));
          const details = { state: report.state, summary: report.summary, failures };
          return { content: [{ type: "text", text }], details, structuredContent: JSON.parse(JSON.stringify(report)) };
        },
      },
      {
        when: WHEN,
        effects: async (request, cwd) => (await lazy(() => import("./actions.ts"))).effectsOf(request, cwd),
      },
    );
    if (view) pi.registerMessageRenderer("drydock-ci", view.renderMessage);
    pi.registerCommand("ci", {
      description: "Find out why this branch's CI fails, then fix it",
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).ci(dock, args.trim(), ctx),
    });
  },
);
