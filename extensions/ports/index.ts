import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{ actions: typeof import("./actions.ts") }>(import.meta.url);
const { TOOL } = declaration as unknown as typeof DECLARATION;
const about = { name: "ports", posixOnly: true, job: "run", summary: "/ports: who listens on which port" };

export default feature(about, ({ dock, addTool, addCommand }) => {
  addTool({
    ...TOOL,
    drawing: { words: (it) => [it.action, it.port, it.pid && `pid ${it.pid}`], tags: ["ports"] },
    effects: async (request) => (await load("actions")).effectsOf(request),
    async execute(_id, request, signal) {
      const text = await (await load("actions")).runPortsAction(dock, request, signal);
      return { content: [{ type: "text", text }], details: undefined };
    },
  });
  addCommand("ports", {
    description: "Show who listens on which port",
    handler: async (args, ctx) => (await load("actions")).runCommand(dock, args, ctx),
  });
});
