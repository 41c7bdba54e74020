import { lazy } from "../../lib/base/lazy.ts";
import { toolPath } from "../../lib/base/paths.ts";
import { stripControls } from "../../lib/base/text.ts";
import { type Uses, unusedNote } from "../../lib/base/unused-parameters.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { typedInputs } from "../../lib/work/gate/permit.ts";
import type { Background } from "../../lib/work/lanes/background.ts";
import { asTyped } from "./proof/consent.ts";
import { isPull } from "./review/target/words.ts";
import { MESSAGE_TYPE, type Outcome, type Request } from "./schema.ts";

type Action = (dock: Dock, request: Request, signal?: AbortSignal, background?: Background) => Promise<Outcome>;

/** Each loads alone: the modules of the others would hold a review's first request up by a tenth of a second. */
const ACTIONS: Record<Request["action"], () => Promise<Action>> = {
  review: async () => (await lazy(() => import("./review/review.ts"))).review,
  prove: async () => (await lazy(() => import("./proof/action.ts"))).prove,
  fix: async () => (await lazy(() => import("./fix/fix.ts"))).fix,
  diff: async () => (await lazy(() => import("./diff.ts"))).diff,
  merge: async () => (await lazy(() => import("./merge.ts"))).merge,
  status: async () => (await lazy(() => import("./status.ts"))).status,
  kill: async () => (await lazy(() => import("./status.ts"))).kill,
  clean: async () => (await lazy(() => import("./clean.ts"))).clean,
};

const USES: Uses<Request> = {
  target: ["review"],
  comment: ["review"],
  scope: ["review"],
  base: ["review"],
  repos: ["review"],
  notes: ["review"],
  angles: ["review"],
  effort: ["review"],
  fresh: ["review"],
  budget: ["review"],
  prove: ["review", "prove"],
  findings: ["prove", "fix"],
  items: ["fix"],
  lanes: ["diff", "merge", "clean"],
  force: ["clean"],
};

const SAYS: Record<Request["action"], string> = {
  review: "Has models review the change.",
  prove: "Has models write and run tests for the findings, in a copy of the project.",
  fix: "Starts agents that make these fixes, each in its own copy of the project. Your files change only at a merge.",
  diff: "Shows what the fixing agents have changed.",
  merge: "Writes the fixing agents' changes into your files.",
  status: "Shows how the reviewing and fixing agents are doing.",
  kill: "Stops the reviewing and fixing agents that are running.",
  clean: "Removes the fixing agents' copies of the project.",
};

export async function effectsOf(request: Request, cwd: string): Promise<Effects> {
  const posts = request.action === "review" && request.comment ? " Posts the findings on the pull request." : "";
  const loses = request.action === "clean" && request.force ? " Asks again before it removes unmerged work." : "";
  return { says: SAYS[request.action] + posts + loses, ...(await reachOf(request, cwd)) };
}

/** A proof's worktree is gone when the call ends, and its commands come through the gate. */
async function reachOf(
  { action, lanes = [], repos = [], target = "", comment }: Request,
  cwd: string,
): Promise<Effects> {
  if (action === "merge") {
    const accepts: Effects["accepts"] = async () => (await lazy(() => import("./merge.ts"))).changesToMerge(cwd, lanes);
    return { changes: "project", accepts };
  }
  if (action === "fix" || action === "kill" || action === "clean") return { changes: "lanes" };
  const reads = repos.map((folder) => toolPath(folder.trim(), cwd));
  if (action !== "review" || !(comment || isPull(target.trim()))) return { reads };
  const { possibleHosts } = await lazy(() => import("../../lib/domain/github/api.ts"));
  return { reads, hosts: await possibleHosts(reads[0] ?? cwd), ...(comment && { changes: "service" }) };
}

/** How the last fix ended. `/swarm fix` has the model make that call, and its exit code depends on it. */
export function lastFixOf(dock: Dock): { failed: boolean } {
  return dock.service("swarm-last-fix", () => ({ failed: false }));
}

/** A call of the tool: it waits for the action, or leaves a fix in the background. */
export async function callSwarm(dock: Dock, request: Request, signal?: AbortSignal): Promise<Outcome> {
  if (!request.background) return runSwarmAction(dock, request, signal);
  if (request.action !== "fix")
    throw new Error(`Only fix can run in the background. Call ${request.action} without it.`);
  const { inBackground } = await lazy(() => import("../../lib/work/lanes/background.ts"));
  return inBackground<Outcome>(dock, {
    input: request,
    signal,
    type: MESSAGE_TYPE,
    work: (background) => runSwarmAction(dock, request, undefined, background),
    resultOf: ({ text, failed, ...details }) => ({ text, isError: failed === true, details }),
    meanwhile: (started) => started,
  });
}

/** Carries out a request of the tool or the command. */
export async function runSwarmAction(
  dock: Dock,
  request: Request,
  signal?: AbortSignal,
  background?: Background,
): Promise<Outcome> {
  if (request.action === "fix") lastFixOf(dock).failed = true;
  const marked = typedInputs(dock).has(request) ? asTyped(request) : request;
  const outcome = await dock.hold(ACTIONS[request.action]().then((action) => action(dock, marked, signal, background)));
  if (request.action === "fix") lastFixOf(dock).failed = outcome.failed === true;
  const unused = unusedNote(request, USES, { scope: "uncommitted", effort: "normal" });
  return withNotes({ ...outcome, text: stripControls(outcome.text) }, [unused.trim()]);
}

/** Adds lines to the end of a result, for the model and for the screen. */
export function withNotes(outcome: Outcome, lines: string[]): Outcome {
  const { text, sections } = outcome;
  const said = lines.filter(Boolean);
  const notes = [...(sections?.notes ?? []), ...said.map((text) => ({ kind: "notice" as const, text }))];
  return { ...outcome, text: [text, ...said].join("\n"), ...(sections && { sections: { ...sections, notes } }) };
}
