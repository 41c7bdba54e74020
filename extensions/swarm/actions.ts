import { toolPath } from "../../lib/base/paths.ts";
import { stripControls } from "../../lib/base/text.ts";
import { possibleHosts } from "../../lib/domain/github/api.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { typedInputs } from "../../lib/work/gate/permit.ts";
import { clean } from "./clean.ts";
import { diff } from "./diff.ts";
import { fix } from "./fix/fix.ts";
import { merge } from "./merge.ts";
import { prove } from "./proof/action.ts";
import { asTyped } from "./proof/consent.ts";
import { review } from "./review/review.ts";
import { isPull } from "./review/target/words.ts";
import type { Outcome, Request } from "./schema.ts";
import { kill, status } from "./status.ts";

type Action = (dock: Dock, request: Request, signal?: AbortSignal) => Promise<Outcome>;

const ACTIONS: Record<Request["action"], Action> = { review, prove, fix, diff, merge, status, kill, clean };

/** A proof's worktree is gone when the call ends, and its commands come through the gate. */
export async function effectsOf({ action, repos = [], target = "", comment }: Request, cwd: string): Promise<Effects> {
  if (action === "merge") return { changes: "project" };
  if (action === "fix" || action === "kill" || action === "clean") return { changes: "lanes" };
  const reads = repos.map((folder) => toolPath(folder.trim(), cwd));
  if (action !== "review" || !(comment || isPull(target.trim()))) return { reads };
  return { reads, hosts: await possibleHosts(reads[0] ?? cwd), ...(comment && { changes: "service" }) };
}

/** How the last fix ended. `/swarm fix` has the model make that call, and its exit code depends on it. */
export function lastFixOf(dock: Dock): { failed: boolean } {
  return dock.service("swarm-last-fix", () => ({ failed: false }));
}

/** Carries out a request of the tool or the command. */
export async function runSwarmAction(dock: Dock, request: Request, signal?: AbortSignal): Promise<Outcome> {
  if (request.action === "fix") lastFixOf(dock).failed = true;
  const marked = typedInputs(dock).has(request) ? asTyped(request) : request;
  const outcome = await dock.hold(ACTIONS[request.action](dock, marked, signal));
  if (request.action === "fix") lastFixOf(dock).failed = outcome.failed === true;
  return { ...outcome, text: stripControls(outcome.text) };
}
