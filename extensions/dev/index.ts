import { feature, lazy } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { TOOL } = declaration as unknown as typeof DECLARATION;
export default feature(
  {
    name: "dev",
    summary: "dev: servers that outlive pi, and their logs",
    elsewhere: async (dock) => (await lazy(() => import("./items.ts"))).serversStartedElsewhere(dock),
  },
  ({ dock, addTool }) =>
    addTool({
      ...TOOL,
      drawing: { words: (it) => [it.action, it.name, it.command, it.grep], tags: ["log", "servers"] },
      effects: async (request, cwd) => (await lazy(() => import("./plan.ts"))).effectsOf(request, cwd),
      async execute(_id, request, signal, _onUpdate, ctx) {
        const text = await (await lazy(() => import("./actions.ts"))).runDevAction(dock, request, ctx.cwd, signal);
        return { content: [{ type: "text", text }], details: undefined };
      },
    }),
);
