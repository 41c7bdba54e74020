// A call of the tool: it waits for the run, or leaves it in the background.
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { Dock } from "../../lib/session/dock.ts";
import { inBackground } from "../../lib/work/lanes/background.ts";
import { type Outcome, type Request, runWorkflow } from "./run.ts";

type Called = Omit<Outcome, "status"> & { status: Outcome["status"] | "running"; jobId?: string };
type Answer = AgentToolResult<{ runId: string; status: string; jobId?: string }>;

export function callWorkflow(dock: Dock, request: Request, signal?: AbortSignal): Promise<Answer> {
  if (!request.background) return runWorkflow(dock, request, { signal }).then(answerOf);
  return inBackground<Called>(dock, {
    input: request,
    signal,
    type: "drydock-workflow",
    work: (background) => runWorkflow(dock, request, { background }),
    resultOf: ({ text, runId, status }) => ({ text, isError: status !== "done", details: { runId, status } }),
    meanwhile: (started) => ({ ...started, status: "running" }),
  }).then(answerOf);
}

function answerOf({ jobId, ...outcome }: Called): Answer {
  const { text, runId, status } = outcome;
  return {
    content: [{ type: "text", text }],
    details: { runId, status, ...(jobId && { jobId }) },
    structuredContent: outcome,
    isError: status === "failed" || status === "stopped",
  };
}
