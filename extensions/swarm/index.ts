import { feature, lazy } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const { TOOL, MESSAGE_TYPE } = declaration as unknown as typeof DECLARATION;
const actions = () => lazy(() => import("./actions.ts"));

export default feature(
  {
    name: "swarm",
    summary: "/swarm: review by parallel lanes, fixes in worktrees",
    needs: async (dock) => (await lazy(() => import("./needs.ts"))).needs(dock),
  },
  async ({ pi, dock, drawn, addTool, addCommand }) => {
    const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
    if (view) pi.registerMessageRenderer(MESSAGE_TYPE, view.renderMessage);
    addTool({
      ...TOOL,
      ...view?.renderers,
      effects: async (request, cwd) => (await actions()).effectsOf(request, cwd),
      async execute(_id, request, signal) {
        const { failed, ...data } = await (await actions()).runSwarmAction(dock, request, signal);
        const { text, ...details } = data;
        return { content: [{ type: "text", text }], details, structuredContent: data, isError: failed };
      },
    });
    addCommand("swarm", {
      description:
        "Review a change and fix it in worktrees: review, prove, dismiss, fix, diff, merge, status, kill, clean",
      completions: async (typed) => (await lazy(() => import("./arguments.ts"))).complete(typed),
      handler: async (args, ctx) => (await lazy(() => import("./command.ts"))).runCommand(dock, args, ctx),
    });
  },
);
