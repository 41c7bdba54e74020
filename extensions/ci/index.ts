import { feature, lazy } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { TOOL } = declaration as unknown as typeof DECLARATION;
const actions = () => lazy(() => import("./actions.ts"));

export default feature(
  {
    name: "ci",
    summary: "ci, /ci: GitHub's runs, their errors, and waiting for them",
    needs: async (dock) => (await lazy(() => import("./needs.ts"))).needs(dock),
  },
  async ({ pi, dock, drawn, addTool, addCommand }) => {
    const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
    if (view) pi.registerMessageRenderer("drydock-ci", view.renderMessage);
    addTool({
      ...TOOL,
      ...view?.renderers,
      effects: async (request, cwd) => (await actions()).effectsOf(request, cwd),
      execute: async (_id, request, signal, _onUpdate, ctx) =>
        (await actions()).runCiTool(dock, request, ctx.cwd, signal),
    });
    addCommand("ci", {
      description: "Find out why this branch's CI fails, then fix it",
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).ciCommand(dock, args.trim(), ctx),
    });
  },
);
