import { type Static, Type } from "typebox";
import { feature, lazy } from "../../lib/app/feature.ts";
import type * as Actions from "./actions.ts";
import { DESCRIPTION, WHEN } from "./prompt.ts";

const actions = (): Promise<typeof Actions> => lazy(() => import("./actions.ts"));

const parameters = Type.Object({
  action: Type.Unsafe<"list" | "kill">({ type: "string", enum: ["list", "kill"] }),
  port: Type.Optional(Type.Integer({ minimum: 0, maximum: 65535 })),
  pid: Type.Optional(Type.Integer({ minimum: 0 })),
});

export type Request = Static<typeof parameters>;

export default feature({ name: "ports", summary: "/ports: who listens on which port" }, async (pi, dock) => {
  const view = await dock.tools.view();
  dock.tools.add(
    pi,
    {
      name: "ports",
      label: "ports",
      description: DESCRIPTION,
      parameters,
      exposure: "deferred",
      annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
      prepareArguments: dock.tools.tidier(parameters),
      ...view?.rows<Request>("ports", (it) => [it.action, it.port, it.pid && `pid ${it.pid}`], { tags: ["ports"] }),
      async execute(_id, request, signal) {
        const { act } = await actions();
        return { content: [{ type: "text", text: await act(dock, request, signal) }], details: undefined };
      },
    },
    { when: WHEN, effects: ({ action }) => (action === "kill" ? { changes: "processes" } : {}) },
  );
  pi.registerCommand("ports", {
    description: "Show who listens on which port: /ports [PORT], /ports kill PORT",
    handler: async (args, ctx) => (await actions()).runCommand(dock, args, ctx),
  });
});
