import type { BeforeAgentStartEventResult, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../lib/session/dock.ts";
import { backgroundJobs, declareJobTool, STARTERS } from "./background.ts";
import { type Details, JOB_MESSAGE, type JobDetails } from "./schema.ts";

const TOOLS = [...STARTERS, "job"];

/** Tells a reopened conversation of the jobs that ended with its last pi, or the model would wait for them. */
export function lostJobs(dock: Dock, branch: SessionEntry[]): BeforeAgentStartEventResult["message"] {
  declareJobTool(dock);
  const due = new Set<string>();
  for (const entry of branch) {
    if (entry.type === "message" && entry.message.role === "toolResult" && TOOLS.includes(entry.message.toolName)) {
      const { jobId, stoppedJobId } = (entry.message.details ?? {}) as Details;
      if (jobId) due.add(jobId);
      if (stoppedJobId) due.delete(stoppedJobId);
    } else if (entry.type === "custom_message") {
      for (const id of (entry.details as Partial<JobDetails> | undefined)?.jobIds ?? []) due.delete(id);
    }
  }
  for (const id of backgroundJobs(dock).keys()) due.delete(id);
  if (due.size === 0) return undefined;
  const headline = `${[...due].join(", ")} ended without a result when this conversation was closed or reloaded`;
  const details: JobDetails = { jobIds: [...due], headline, failed: true, output: "" };
  return { customType: JOB_MESSAGE, content: `${headline}. Run again what you still need.`, display: true, details };
}
