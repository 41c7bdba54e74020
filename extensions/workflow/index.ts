import { feature, loader } from "../../lib/app/feature.ts";
import { addWorkflowCommands } from "./add-commands.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION } from "./schema.ts";

const load = loader<{
  arguments: typeof import("./arguments.ts");
  render: typeof import("./render.ts");
  tool: typeof import("./tool.ts");
}>(import.meta.url);
const { TOOL } = declaration as unknown as typeof DECLARATION;
const about = { name: "workflow", job: "run", summary: "/workflows: scripts that direct many agents" };

export default feature(about, async (entry) => {
  const { dock, drawn, addTool, addReport } = entry;
  const view = drawn ? await load("render") : undefined;
  addReport("drydock-workflow", view?.LOOK);
  addTool({
    ...TOOL,
    ...view?.renderers,
    loadFolding: async () => (await load("arguments")).prepareArguments,
    // A script changes nothing itself: each call of a lane comes through the gate, and so does making worktrees.
    effects: () => ({}),
    execute: async (_id, request, signal) => (await load("tool")).callWorkflow(dock, request, signal),
  });
  addWorkflowCommands(entry);
});
