import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  actions: typeof import("./actions.ts");
  command: typeof import("./command.ts");
  effects: typeof import("./effects.ts");
  "find-browser": typeof import("./find-browser.ts");
}>(import.meta.url);
const { TOOL } = declaration as unknown as typeof DECLARATION;
const stepCount = (steps: unknown): unknown =>
  Array.isArray(steps) && steps.length && `${steps.length} step${steps.length > 1 ? "s" : ""}`;

export default feature(
  {
    name: "probe",
    job: "review",
    summary: "probe, /probe: sees the app in a real browser",
    needs: async (dock) => (await load("find-browser")).needs(dock),
  },
  ({ dock, addTool, addCommand }) => {
    addTool({
      ...TOOL,
      drawing: {
        words: (it) => [it.action, it.env, it.flow ? `flow ${it.flow}` : it.route, it.viewport, stepCount(it.steps)],
        tags: ["page"],
      },
      effects: async (request, cwd) => (await load("effects")).effectsOf(dock, request, cwd),
      execute: async (_id, request, signal, _onUpdate, ctx) =>
        (await load("actions")).runProbeTool(dock, request, ctx, signal),
    });
    addCommand("probe", {
      description: "Set up the browser probe, or sign in for it",
      handler: async (args, ctx) => (await load("command")).probeCommand(dock, args, ctx),
    });
  },
);
