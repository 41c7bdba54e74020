import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { feature, lazy } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION, Details } from "./schema.ts";

const { TOOL, JOB_MESSAGE } = declaration as unknown as typeof DECLARATION;
const about = { name: "bash", summary: "bash: long commands go on in the background" };

export default feature(about, async ({ pi, dock, drawn, addTool }) => {
  // The supervisor needs process groups, so Windows keeps pi's tool.
  if (process.platform === "win32") return;
  const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
  // Kept, because pi's loader takes a tenth of a short command's time to find a module again.
  const tool = () => dock.service("bash", () => lazy(() => import("./tool.ts")));
  addTool({
    ...TOOL,
    ...view?.renderers,
    async execute(id, request, signal, onUpdate, ctx) {
      return (await tool()).runBash(dock, { id, request, signal, onUpdate, ctx });
    },
    effects: async (request, cwd) => ({ runs: (await tool()).shellCallOf(request, cwd) }),
  });
  if (view) pi.registerMessageRenderer(JOB_MESSAGE, view.renderJobResult);
  const unlisten = pi.on("before_agent_start", async (_event, ctx) => {
    unlisten();
    const branch = ctx.sessionManager.getBranch();
    if (!branch.some((entry) => entry.type === "message" && startedJob(entry.message))) return undefined;
    return { message: (await lazy(() => import("./lost-jobs.ts"))).lostJobs(branch) };
  });
});

function startedJob(message: AgentMessage): boolean {
  return message.role === "toolResult" && Boolean((message.details as Details | undefined)?.jobId);
}
