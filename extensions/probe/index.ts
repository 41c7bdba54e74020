import { feature, lazy } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { TOOL } = declaration as unknown as typeof DECLARATION;
const stepCount = (steps: unknown): unknown =>
  Array.isArray(steps) && steps.length && `${steps.length} step${steps.length > 1 ? "s" : ""}`;

export default feature(
  {
    name: "probe",
    summary: "probe, /probe: sees the app in a real browser",
    needs: async (dock) => (await lazy(() => import("./find-browser.ts"))).needs(dock),
  },
  ({ dock, addTool, addCommand }) => {
    addTool({
      ...TOOL,
      drawing: { words: (it) => [it.action, it.env, it.route, it.viewport, stepCount(it.steps)], tags: ["page"] },
      effects: async (request, cwd) => (await lazy(() => import("./effects.ts"))).effectsOf(request, cwd),
      execute: async (_id, request, signal, _onUpdate, ctx) =>
        (await lazy(() => import("./actions.ts"))).runProbeTool(dock, request, ctx, signal),
    });
    addCommand("probe", {
      description: "Set up the browser probe, or sign in for it: [setup|login [local|staging|URL]]",
      completions: ["setup", "login", "login local", "login staging"],
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).probeCommand(dock, args, ctx),
    });
  },
);
