// Replays the project's saved flows. It takes no model, so a pass is evidence.

import { messageOf } from "../../lib/base/text.ts";
import { refusalOf } from "../../lib/work/gate/refusal.ts";
import { snapshot } from "../../lib/work/git/snapshot.ts";
import { changedSince } from "./changes.ts";
import { flowDigests } from "./flow-digests.ts";
import type { Run } from "./run.ts";

const MAX_FLOWS = 100;
const MAX_FAILURE_CHARS = 3000;

/** Gives those that fail. Those in `before` count even if they have been deleted since. */
export async function replayFlows(run: Run, before: Record<string, string>): Promise<{ name: string; text: string }[]> {
  const now = flowDigests(run.journey.root);
  const names = Object.keys({ ...before, ...now });
  if (names.length > MAX_FLOWS) throw new Error(`The project has over ${MAX_FLOWS} flows. Remove or join some.`);
  const failed = [];
  for (const name of names) {
    const { isError, text } = await run.tryTool("probe", { action: "errors", flow: name }).catch((error) => {
      if (refusalOf(error) || run.signal.aborted) throw error;
      return { isError: true, text: messageOf(error) };
    });
    if (isError) failed.push({ name, text: text.slice(0, MAX_FAILURE_CHARS).toWellFormed() });
  }
  const flows = names.map((name) => {
    const last = run.journey.flows?.find((it) => it.name === name);
    const known = last?.digest ?? before[name] ?? now[name];
    return { name, edited: last?.edited === true || known !== now[name], digest: now[name] };
  });
  const flowsTree = failed.length === 0 && names.length > 0 ? await snapshot(run.journey.root) : undefined;
  await run.save({ flowsTree, ...(failed.length === 0 && { flows }) });
  return failed;
}

/** Whether the flows that count as evidence passed on other files than the present ones. */
export async function areFlowsStale(run: Run): Promise<boolean> {
  const { flows = [], flowsTree } = run.journey;
  return flows.length > 0 && (!flowsTree || (await changedSince(run, flowsTree)).length > 0);
}
