import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { callFeatureTool } from "../../lib/app/other-features.ts";
import { realPath, shortPath } from "../../lib/base/paths.ts";
import { MASK } from "../../lib/base/secrets/found.ts";
import { duration, messageOf, oneLine } from "../../lib/base/text.ts";
import { usageError, usageText } from "../../lib/base/usage/usage.ts";
import type { SwarmInput } from "../../lib/contracts/review.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { runLongCommand } from "../../lib/ui/long-command.ts";
import { say } from "../../lib/ui/presenter.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { permitTool } from "../../lib/work/gate/permit.ts";
import { noteMasked } from "../../lib/work/secrets/send.ts";
import help from "./help.json" with { type: "json" };
import { findRun, recentRuns } from "./records.ts";
import { type Request, runWorkflow } from "./run.ts";
import { type Commands, listSaved, readScript, type SavedWorkflow, save } from "./saved.ts";

const RECENT = 10;

type Context = ExtensionCommandContext;

async function runAndShow(dock: Dock, request: Request): Promise<void> {
  await permitTool(dock, "workflow", request, { typed: true });
  const { text, runId, status } = await runWorkflow(dock, request);
  await activityOf(dock).deliver({ type: "drydock-workflow", text, details: { runId, status } });
  if (status !== "done" && !dock.ctx.hasUI) process.exitCode = 1;
}

function runSaved(dock: Dock, name: string, typed: string): Promise<void> {
  noteMasked(dock, `/${name} ${typed}`.trim());
  return runLongCommand(dock, runAndShow(dock, { name, args: typed.trim() }), `The workflow ${name}`);
}

/** A run without its subject would fail, and then be the last run that `/workflows resume` and `save` take. */
export function runCommand(dock: Dock, name: string, typed: string, needs?: string): Promise<void> {
  if (!needs || typed.trim()) return runSaved(dock, name, typed);
  throw new Error(`Give a ${needs}: /${name} ${needs.toUpperCase()}`);
}

export function codeReview(dock: Dock, typed: string, ctx: Context): Promise<void> {
  const [, word, notes] = typed.trim().match(/^(?:(branch|uncommitted)(?:\s+|$))?(.*)$/is) ?? [];
  const scope = (["branch", "uncommitted"] as const).find((it) => it === word?.toLowerCase());
  const input: SwarmInput = { action: "review", scope, notes: notes || undefined };
  const review = callFeatureTool(dock, "swarm", input, { typed: true }).then(async ({ text, details, isError }) => {
    await activityOf(dock).deliver({ type: "drydock-swarm", text, details });
    if (isError && !ctx.hasUI) process.exitCode = 1;
  });
  return runLongCommand(dock, review, "The review");
}

export async function workflows(dock: Dock, commands: Commands, typed: string, ctx: Context): Promise<void> {
  const [, verb = "", first = "", rest = ""] = typed.trim().match(/^(\S*)\s*(\S*)\s*(.*)$/s) ?? [];
  const action = verb.toLowerCase();
  if (action === "" || action === "list") return say(ctx, overview(dock, commands));
  if (action === "run" && first) return runSaved(dock, first, rest);
  if (action === "resume" && !rest) {
    return runLongCommand(dock, runAndShow(dock, { resume_from_run_id: first || "last" }), "The workflow");
  }
  if (action !== "save" || !first)
    throw usageError(help.workflows, `/workflows does not know "${oneLine(typed, 60)}".`);
  const run = findRun(realPath(ctx.cwd), rest ? first : "last");
  if (run.script.includes(MASK))
    throw new Error(
      `The script of ${run.id} held a secret, which its record lacks. Run it without the secret, then save it.`,
    );
  const { name, path } = await save(dock, rest || first, run.script);
  commands.offer(name, "Run the saved workflow (user)");
  await say(ctx, `Saved the script of ${run.id} as ${shortPath(path)}. Run it with /${name}.`);
}

function overview(dock: Dock, { offered }: Commands): string {
  const saved = listSaved(dock);
  const recent = recentRuns(realPath(dock.ctx.cwd), RECENT);
  const runs = recent.runs.map((run) => `${run.id} · ${run.status} · ${duration(Date.now() - run.startedAt)} ago`);
  return [
    ["Workflows", ...saved.found.map((it) => describe(it, offered.has(it.name)))].join("\n  "),
    runs.length > 0 ? ["Recent runs here", ...runs].join("\n  ") : "No runs here yet.",
    ...saved.notes,
    ...recent.notes,
    usageText(help.workflows),
  ].join("\n\n");
}

/** A comment on a script's first line says what it is for. */
function describe(saved: SavedWorkflow, isCommand: boolean): string {
  const head = `/${isCommand ? "" : "workflows run "}${saved.name}${saved.origin === "shipped" ? "" : ` (${saved.origin})`}`;
  try {
    const comment = readScript(saved).match(/^\s*\/\/(.*)/)?.[1];
    return comment ? `${head}: ${oneLine(comment, 100)}` : head;
  } catch (error) {
    return `${head}: ${messageOf(error)}`;
  }
}
