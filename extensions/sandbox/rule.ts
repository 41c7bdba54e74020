// Holds the file tools, which run inside pi, to the limits that commands have.

import type { Dock } from "../../lib/dock.ts";
import type { Facts } from "../../lib/gate/facts.ts";
import type { Terms, Verdict, Withholds } from "../../lib/gate/rule.ts";
import { isInside, targetOf } from "../../lib/paths.ts";
import { backendOf } from "../../lib/sandbox/backend.ts";
import { planFor } from "../../lib/sandbox/plan.ts";
import { accessTo, layersOf } from "../../lib/sandbox/policy.ts";
import { inCheckout } from "../../lib/sandbox/project.ts";
import { explain, readRefused, writeRefused } from "../../lib/sandbox/prompt.ts";
import type { Control } from "./mode.ts";
import { BAD_FLAG } from "./prompt.ts";

/** A file in a lane's worktree is hidden where the user's own copy is. */
export async function hiddenFiles(dock: Dock): Promise<Withholds | undefined> {
  const plan = await planFor(dock);
  if (!plan) return undefined;
  const layers = layersOf(plan.policy);
  return (path) => (accessTo(layers, inCheckout(targetOf(path))) === "none" ? "hidden by the sandbox" : undefined);
}

export async function judge(dock: Dock, control: Control, facts: Facts): Promise<Verdict | undefined> {
  if (control.badFlag !== undefined) return { outcome: "block", reason: BAD_FLAG };
  const { tool, input, lane, reads, writes, shell } = facts;
  const plan = await planFor(dock, lane?.writeRoot);
  if (!plan) return undefined;
  const layers = layersOf(plan.policy);
  // A merge writes to the project from inside pi.
  const targets = tool === "swarm" && input.action === "merge" ? [plan.root] : writes;
  if (targets.some((path) => accessTo(layers, path) !== "write")) {
    return { outcome: "block", reason: writeRefused(plan) };
  }
  const descends = tool === "grep" || tool === "find";
  const isHidden = (path: string): boolean =>
    accessTo(layers, path) === "none" ||
    (descends && layers.some((it) => it.access === "none" && isInside(path, it.path)));
  if (reads.some(isHidden)) return { outcome: "block", reason: readRefused(plan) };
  // A lane's shell explains refusals itself, because it is confined without this feature too.
  if (lane || !(shell || tool === "dev") || "fix" in (await backendOf(dock))) return undefined;
  const terms: Terms = { after: ({ text, isError }) => explain(plan, text, isError) };
  return { outcome: "run", decided: () => terms };
}
