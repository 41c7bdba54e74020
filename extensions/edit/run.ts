import { type AgentToolResult, type EditToolDetails, withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { count, messageOf } from "../../lib/base/text.ts";
import { detailsOf } from "../../lib/domain/edit/details.ts";
import { readEditable } from "../../lib/domain/edit/file.ts";
import { planEdits } from "../../lib/domain/edit/plan.ts";
import { existingToolPath } from "../../lib/host/tool-paths.ts";
import { rewriteFile } from "../../lib/work/files/one-file.ts";
import { describeKept, describeRecovery, failureOf, type Recovery } from "../../lib/work/files/outcome.ts";
import type { EditRequest } from "./arguments.ts";

export async function runEdit(
  { path, edits }: EditRequest,
  cwd: string,
  signal?: AbortSignal,
): Promise<AgentToolResult<EditToolDetails>> {
  const notices: string[] = [];
  const onRecovery = (recovery: Recovery): void => void notices.push(describeRecovery(recovery));
  try {
    const absolute = existingToolPath(path, cwd);
    return await withFileMutationQueue(absolute, async () => {
      const { plan, details, kept } = await rewriteFile(absolute, { signal, onRecovery }, async () => {
        const { bytes, stats } = await readEditable(absolute);
        const plan = planEdits(bytes, edits);
        const details = detailsOf(path, plan);
        // Once the write has begun it is finished, and reported as done.
        if (signal?.aborted) throw new Error("The call was aborted.");
        return { before: bytes, stats, after: plan.after, plan, details };
      });
      if (kept.length > 0) notices.push(describeKept(kept));
      const text = [`Applied ${count(edits.length, "edit")} to ${path}.`, ...plan.notes, ...notices].join("\n");
      return { content: [{ type: "text", text }], details };
    });
  } catch (error) {
    const outcome = failureOf(error) === "unfinished" ? "was not edited" : "was not changed";
    throw new Error([`${path} ${outcome}. ${messageOf(error)}`, ...notices].join("\n"), { cause: error });
  }
}

export async function previewEdit({ path, edits }: EditRequest, cwd: string): Promise<EditToolDetails> {
  return detailsOf(path, planEdits((await readEditable(existingToolPath(path, cwd))).bytes, edits));
}
