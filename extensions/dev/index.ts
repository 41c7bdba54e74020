import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  actions: typeof import("./actions.ts");
  follow: typeof import("./follow.ts");
  items: typeof import("./items.ts");
  "on-start": typeof import("./on-start.ts");
  plan: typeof import("./plan.ts");
}>(import.meta.url);
const { TOOL } = declaration as unknown as typeof DECLARATION;
export default feature(
  {
    name: "dev",
    posixOnly: true,
    job: "run",
    summary: "dev: servers that outlive pi, and their logs",
    elsewhere: async (dock) => (await load("items")).serversStartedElsewhere(dock),
  },
  ({ pi, dock, addTool, hasData }) => {
    addTool({
      ...TOOL,
      drawing: { words: (it) => [it.action, it.name, it.command, it.grep], tags: ["log", "servers"] },
      effects: async (request, cwd) => (await load("plan")).effectsOf(request, cwd),
      async execute(_id, request, signal, _onUpdate, ctx) {
        const text = await (await load("actions")).runDevAction(dock, request, ctx.cwd, signal);
        return { content: [{ type: "text", text }], details: undefined };
      },
    });
    pi.on("session_start", async () => {
      if (hasData("drydock", "dev-servers.json")) await (await load("on-start")).takeUpServers(dock);
    });
    pi.on("tool_execution_start", async () => {
      if (hasData("drydock", "dev-servers.json")) await (await load("follow")).followServers(dock);
    });
  },
);
