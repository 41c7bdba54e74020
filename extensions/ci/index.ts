import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  actions: typeof import("./actions.ts");
  command: typeof import("./command.ts");
  needs: typeof import("./needs.ts");
  render: typeof import("./render.ts");
}>(import.meta.url);
const { TOOL } = declaration as unknown as typeof DECLARATION;

export default feature(
  {
    name: "ci",
    job: "ship",
    summary: "ci, /ci: GitHub's runs, their errors, and waiting for them",
    needs: async (dock) => (await load("needs")).needs(dock),
  },
  async ({ pi, dock, drawn, addTool, addCommand }) => {
    const view = drawn ? await load("render") : undefined;
    if (view) pi.registerMessageRenderer("drydock-ci", view.renderMessage);
    addTool({
      ...TOOL,
      ...view?.renderers,
      effects: async (request, cwd) => (await load("actions")).effectsOf(request, cwd),
      execute: async (_id, request, signal, _onUpdate, ctx) =>
        (await load("actions")).runCiTool(dock, request, ctx.cwd, signal),
    });
    addCommand("ci", {
      description: "Find out why this branch's CI fails, then fix it",
      handler: async (args, ctx) => (await load("command")).ciCommand(dock, args.trim(), ctx),
    });
  },
);
