import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { feature, loader } from "../../lib/app/feature.ts";
import declaration from "./declaration.json" with { type: "json" };
import type { DECLARATION, Details } from "./schema.ts";

const load = loader<{
  "job-tool": typeof import("./job-tool.ts");
  "lost-jobs": typeof import("./lost-jobs.ts");
  render: typeof import("./render.ts");
  tool: typeof import("./tool.ts");
}>(import.meta.url);
const { TOOL, JOB_TOOL, JOB_MESSAGE } = declaration as unknown as typeof DECLARATION;
const about = { name: "bash", posixOnly: true, job: "run", summary: "bash: long commands run in the background" };

export default feature(about, async ({ pi, dock, drawn, addTool, addReport }) => {
  const view = drawn ? await load("render") : undefined;
  addTool({
    ...TOOL,
    unmasked: true,
    ...view?.renderers,
    async execute(id, request, signal, onUpdate, ctx) {
      return (await load("tool")).runBash(dock, { id, request, signal, onUpdate, ctx });
    },
    effects: async (request, cwd) => ({ runs: (await load("tool")).shellCallOf(request, cwd) }),
  });
  addTool({
    ...JOB_TOOL,
    drawing: { words: (it) => [it.action, it.id], tags: ["output", "jobs"] },
    execute: async (_id, request) => (await load("job-tool")).runJobAction(dock, request),
    effects: ({ action }) => ({ showsOutput: action !== "list" }),
  });
  if (view) pi.registerMessageRenderer(JOB_MESSAGE, view.renderJobResult);
  addReport("drydock-quiet-job", { tags: ["output"] });
  const unlisten = pi.on("before_agent_start", async (_event, ctx) => {
    unlisten();
    const branch = ctx.sessionManager.getBranch();
    if (!branch.some((entry) => entry.type === "message" && startedJob(entry.message))) return undefined;
    return { message: (await load("lost-jobs")).lostJobs(dock, branch) };
  });
});

function startedJob(message: AgentMessage): boolean {
  return message.role === "toolResult" && Boolean((message.details as Details | undefined)?.jobId);
}
