import { type Static, Type } from "typebox";
import { feature, lazy } from "../../lib/app/feature.ts";
import { DESCRIPTION, FIELDS, WHEN } from "./prompt.ts";

const parameters = Type.Object({
  action: Type.Unsafe<"start" | "stop" | "restart" | "list" | "logs">({
    type: "string",
    enum: ["start", "stop", "restart", "list", "logs"],
  }),
  name: Type.Optional(Type.String({ maxLength: 64, description: FIELDS.name })),
  command: Type.Optional(Type.String({ description: FIELDS.command })),
  cwd: Type.Optional(Type.String({ description: FIELDS.cwd })),
  port: Type.Optional(Type.Integer({ minimum: 0, maximum: 65535, description: FIELDS.port })),
  errorsOnly: Type.Optional(Type.Boolean({ description: FIELDS.errorsOnly })),
  grep: Type.Optional(Type.String({ maxLength: 1000, description: FIELDS.grep })),
  lines: Type.Optional(Type.Integer({ minimum: 0, description: FIELDS.lines })),
});

export type Request = Static<typeof parameters>;

export default feature(
  {
    name: "dev",
    summary: "dev: servers that outlive pi, and their logs",
    elsewhere: async (dock) => (await lazy(() => import("./items.ts"))).elsewhere(dock),
  },
  async (pi, dock) => {
    const view = await dock.tools.view();
    dock.tools.add(
      pi,
      {
        name: "dev",
        label: "dev",
        description: DESCRIPTION,
        parameters,
        exposure: "deferred",
        // A server must see the edits that the same message made before it, and the gate the command stored by then.
        executionMode: "sequential",
        annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
        prepareArguments: dock.tools.tidier(parameters),
        ...view?.rows<Request>("dev", (it) => [it.action, it.name, it.command, it.grep], { tags: ["log", "servers"] }),
        async execute(_id, request, signal, _onUpdate, ctx) {
          const { act } = await lazy(() => import("./actions.ts"));
          return { content: [{ type: "text", text: await act(dock, request, ctx.cwd, signal) }], details: undefined };
        },
      },
      {
        when: WHEN,
        effects: async (request, cwd) => (await lazy(() => import("./plan.ts"))).effectsOf(request, cwd),
      },
    );
  },
);
