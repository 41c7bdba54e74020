// Looks at a check such as `flow:add-order` when it is set, since a slip in it would show only once the user has left.
import { listSome, oneLine } from "../../lib/base/text.ts";
import { flowInCheck, flowNames, flowPath } from "../../lib/domain/flows.ts";
import type { Dock } from "../../lib/session/dock.ts";

/** Throws if the flow could never be replayed. If it is not saved yet, gives a line to append that says so. */
export function vetFlowCheck(dock: Dock, check = ""): string {
  const flow = flowInCheck(check);
  if (flow === undefined) return "";
  if (!dock.features.has("probe"))
    throw new Error("A flow cannot be replayed while the probe is off. Turn it on with pi config, or give a command.");
  flowPath(dock.ctx.cwd, flow);
  const names = flowNames(dock.ctx.cwd);
  if (names.includes(flow)) return "";
  const saved = names.length > 0 ? ` The saved flows are ${listSome(names.map((it) => oneLine(it, 70)))}.` : "";
  return `\nThere is no flow ${flow} yet, so the model will write its own check.${saved}`;
}
