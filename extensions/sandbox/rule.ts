// The file tools run inside pi, outside the sandbox. This rule gives them the same limits as commands have.

import { isInside, realPathOrSelf } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { doubtAbout } from "../../lib/work/gate/doubt.ts";
import type { Terms, Verdict, Withholds } from "../../lib/work/gate/rule.ts";
import { backendOf } from "../../lib/work/sandbox/backend.ts";
import { inCheckout } from "../../lib/work/sandbox/lane-folders.ts";
import { planFor } from "../../lib/work/sandbox/plan.ts";
import { accessTo, layersOf } from "../../lib/work/sandbox/policy.ts";
import { explain, readRefused, writeRefused } from "../../lib/work/sandbox/prompt.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";
import type { SandboxControl } from "./mode.ts";
import { BAD_FLAG, NO_NETWORK, OUTSIDE_FENCE } from "./prompt.ts";

/** A file in a lane's worktree is hidden where the user's own copy is. */
export async function hiddenFiles(dock: Dock): Promise<Withholds | undefined> {
  const plan = await planFor(dock);
  if (!plan) return undefined;
  const layers = layersOf(plan.policy);
  return (path) =>
    accessTo(layers, inCheckout(realPathOrSelf(path))) === "none" ? "hidden by the sandbox" : undefined;
}

export async function judge(dock: Dock, control: SandboxControl, facts: Facts): Promise<Verdict | undefined> {
  if (control.badFlag !== undefined) return { outcome: "block", reason: BAD_FLAG };
  const { lane, reads, recursive, writes, shell, changes, openWeb, fenced, showsOutput } = facts;
  // These tools run inside pi or start a browser, where the sandbox cannot hold them.
  if (openWeb && !fenced && sandboxOf(dock).mode === "strict") {
    return { outcome: "block", reason: fenced === false ? OUTSIDE_FENCE : NO_NETWORK };
  }
  const plan = await planFor(dock, lane?.writeRoot);
  if (!plan) return undefined;
  const layers = layersOf(plan.policy);
  const targets = changes === "project" ? [plan.root] : writes;
  if (targets.some((path) => accessTo(layers, path) !== "write")) {
    return { outcome: "block", reason: writeRefused(plan) };
  }
  const isHidden = (path: string): boolean =>
    accessTo(layers, path) === "none" ||
    (recursive === true && layers.some((it) => it.access === "none" && isInside(path, it.path)));
  if (reads.some(isHidden)) return { outcome: "block", reason: readRefused(plan) };
  const doubt = doubtAbout(facts, "the sandbox");
  if (doubt) return doubt;
  // A lane's shell explains refusals itself, because it is confined without this feature too.
  if (lane || !(shell || showsOutput) || "fix" in (await backendOf(dock))) return undefined;
  const terms: Terms = { after: ({ text, isError }) => explain(plan, text, isError) };
  return { outcome: "run", decided: () => terms };
}
