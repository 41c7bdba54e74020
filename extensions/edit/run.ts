import { type AgentToolResult, type EditToolDetails, withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { count, messageOf } from "../../lib/base/text.ts";
import { detailsOf } from "../../lib/domain/edit/details.ts";
import { readEditable, writeInPlace } from "../../lib/domain/edit/file.ts";
import { planEdits } from "../../lib/domain/edit/plan.ts";
import { existingToolPath } from "../../lib/host/tool-paths.ts";
import type { EditRequest } from "./arguments.ts";

export async function runEdit(
  { path, edits }: EditRequest,
  cwd: string,
  signal?: AbortSignal,
): Promise<AgentToolResult<EditToolDetails>> {
  try {
    const absolute = existingToolPath(path, cwd);
    return await withFileMutationQueue(absolute, async () => {
      const file = await readEditable(absolute);
      const plan = planEdits(file.bytes, edits);
      const details = detailsOf(path, plan);
      // Once the write has begun it is finished, and reported as done.
      if (signal?.aborted) throw new Error("The call was aborted.");
      await writeInPlace(file, plan.after);
      const text = [`Applied ${count(edits.length, "edit")} to ${path}.`, ...plan.notes].join("\n");
      return { content: [{ type: "text", text }], details };
    });
  } catch (error) {
    const outcome = (error as { damaged?: boolean }).damaged ? "was not edited correctly" : "was not changed";
    throw new Error(`${path} ${outcome}. ${messageOf(error)}`, { cause: error });
  }
}

export async function previewEdit({ path, edits }: EditRequest, cwd: string): Promise<EditToolDetails> {
  return detailsOf(path, planEdits((await readEditable(existingToolPath(path, cwd))).bytes, edits));
}
