import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { loader } from "../../lib/base/lazy.ts";
import { usageText } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { runLongCommand } from "../../lib/ui/long-command.ts";
import { say } from "../../lib/ui/presenter.ts";
import { sayReport } from "../../lib/ui/say-report.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { permitTool } from "../../lib/work/gate/permit.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { openRepo } from "../../lib/work/git/repo.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { noteMasked, sendMasked } from "../../lib/work/secrets/send.ts";
import { lastFixOf, runSwarmAction, withNotes } from "./actions.ts";
import { parseSwarm } from "./arguments.ts";
import help from "./help.json" with { type: "json" };
import { chooseFixes } from "./prompt.ts";
import { asTyped } from "./proof/consent.ts";
import { MESSAGE_TYPE, type Request } from "./schema.ts";
import { whileStarting } from "./starting.ts";

const load = loader<{
  dismiss: typeof import("./dismiss.ts");
  picker: typeof import("./picker.ts");
  "pull/post": typeof import("./pull/post.ts");
  "review/target/in-notes": typeof import("./review/target/in-notes.ts");
}>(import.meta.url);
const LONG_ACTIONS: Request["action"][] = ["review", "prove", "fix"];

export async function runCommand(dock: Dock, typed: string, ctx: ExtensionCommandContext): Promise<void> {
  const isBare = typed.trim() === "";
  const command =
    isBare && !ctx.hasUI ? "nothing" : isBare ? await (await load("picker")).pick(dock) : parseSwarm(typed);
  if (!command) return;
  if (command === "nothing") return say(ctx, usageText(help.swarm));
  if (command.action === "post") {
    const { postReport } = await load("pull/post");
    const { message, status } = await dock.hold(postReport(dock, command.report));
    return status === "posted"
      ? addToConversation(dock, message)
      : say(ctx, message, status === "failed" ? "error" : "info");
  }
  if (command.action === "dismiss")
    return addToConversation(dock, await (await load("dismiss")).dismiss(dock, command.findings, command.reason));
  if (command.action === "undismiss")
    return addToConversation(dock, await (await load("dismiss")).undismiss(dock, command.names));
  if (command.action === "dismissed") return sayReport(ctx, await (await load("dismiss")).listDismissals(dock));
  if (command.action === "fix" && !command.findings) return askModelToFix(dock, command.notes ?? "", ctx);
  const work = async (): Promise<void> => {
    const request = command.notes
      ? await (await load("review/target/in-notes")).withTargetFromNotes(dock, command, typed)
      : command;
    await runAndShow(dock, isBare ? request : asTyped(request));
  };
  await (LONG_ACTIONS.includes(command.action)
    ? runLongCommand(dock, whileStarting(dock, command.action, work), `/swarm ${command.action}`)
    : dock.hold(work()));
}

/** The model must know of reports, dismissals and changes. The other answers are for the user alone. */
async function runAndShow(dock: Dock, request: Request): Promise<void> {
  const { notesOn } = await permitTool(dock, "swarm", request, { typed: true });
  const outcome = await runSwarmAction(dock, request);
  const notes = await notesOn({ text: outcome.text, isError: outcome.failed === true });
  const { text, failed, ...details } = withNotes(outcome, notes);
  if (details.runId || request.action === "merge" || request.action === "diff")
    await addToConversation(dock, text, details);
  else await sayReport(dock.ctx, text);
  if (failed && !dock.ctx.hasUI) process.exitCode = 1;
}

function addToConversation(dock: Dock, text: string, details?: object): Promise<void> {
  return activityOf(dock).deliver({ type: MESSAGE_TYPE, text, details });
}

async function askModelToFix(dock: Dock, notes: string, ctx: ExtensionCommandContext): Promise<void> {
  if (!toolsOf(dock).own("swarm")) throw new Error("The swarm tool is off or taken by another package. See /drydock.");
  // This check only saves a model turn if the action is denied. The model's own call is judged again when it comes.
  await permitTool(dock, "swarm", { action: "fix" }, { typed: true });
  await Promise.all([openRepo(ctx.cwd), resolveModel(ctx)]);
  toolsOf(dock).declare("swarm");
  turnLimitOf(dock).restart();
  noteMasked(dock, `/swarm fix ${notes}`);
  lastFixOf(dock).failed = false;
  const message = { customType: MESSAGE_TYPE, content: chooseFixes(notes), display: false };
  sendMasked(dock, message, { triggerTurn: true, deliverAs: "followUp" });
  if (ctx.mode === "tui") return;
  await ctx.waitForIdle();
  if (lastFixOf(dock).failed && !ctx.hasUI) process.exitCode = 1;
}
