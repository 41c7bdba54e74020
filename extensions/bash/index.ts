import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { feature, lazy } from "../../lib/app/feature.ts";
import { DESCRIPTION, GUIDELINE, SNIPPET } from "./prompt.ts";
import { type Details, JOB_MESSAGE, outputSchema, parameters } from "./schema.ts";

const about = { name: "bash", summary: "bash: long commands go on in the background" };

export default feature(about, async ({ pi, dock, drawn, addTool }) => {
  // The supervisor needs process groups, so Windows keeps pi's tool.
  if (process.platform === "win32") return;
  const view = drawn ? await lazy(() => import("./render.ts")) : undefined;
  // Kept, because pi's loader takes a tenth of a short command's time to find a module again.
  const tool = () => dock.service("bash", () => lazy(() => import("./tool.ts")));
  addTool({
    name: "bash",
    description: DESCRIPTION,
    promptSnippet: SNIPPET,
    promptGuidelines: [GUIDELINE],
    parameters,
    outputSchema,
    constrainedSampling: { type: "json_schema", strict: "prefer" },
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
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
