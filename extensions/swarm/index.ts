import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  actions: typeof import("./actions.ts");
  arguments: typeof import("./arguments.ts");
  command: typeof import("./command.ts");
  needs: typeof import("./needs.ts");
  render: typeof import("./render.ts");
}>(import.meta.url);
const { TOOL, MESSAGE_TYPE } = declaration as unknown as typeof DECLARATION;

export default feature(
  {
    name: "swarm",
    job: "review",
    summary: "/swarm: reviews by several agents, and their fixes",
    needs: async (dock) => (await load("needs")).needs(dock),
  },
  async ({ pi, dock, drawn, addTool, addCommand }) => {
    const view = drawn ? await load("render") : undefined;
    if (view) pi.registerMessageRenderer(MESSAGE_TYPE, view.renderMessage);
    addTool({
      ...TOOL,
      ...view?.renderers,
      effects: async (request, cwd) => (await load("actions")).effectsOf(request, cwd),
      async execute(_id, request, signal) {
        const { failed, ...data } = await (await load("actions")).callSwarm(dock, request, signal);
        const { text, ...details } = data;
        const { sections, hasDiff, ...forScripts } = data;
        return { content: [{ type: "text", text }], details, structuredContent: forScripts, isError: failed };
      },
    });
    addCommand("swarm", {
      description: "Review a change and fix it in worktrees",
      moreWords: async (typed) => (await load("arguments")).moreWords(dock.ctx.cwd, typed),
      handler: async (args, ctx) => (await load("command")).runCommand(dock, args, ctx),
    });
  },
);
