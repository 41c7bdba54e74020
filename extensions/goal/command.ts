import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/base/text.ts";
import { requirePrice } from "../../lib/domain/budget.ts";
import { flowInCheck } from "../../lib/domain/flows.ts";
import type { Goal, GoalStatus } from "../../lib/domain/goal.ts";
import { AS_OBJECTIVE } from "../../lib/domain/option-slips.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { permitTool } from "../../lib/work/gate/permit.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { noteMasked } from "../../lib/work/secrets/send.ts";
import { parseCheck, parseGoal } from "./arguments.ts";
import { changeBudget, changesBudget } from "./change-budget.ts";
import type { Driver } from "./driver.ts";
import { vetFlowCheck } from "./flow-check.ts";
import { describeGoal } from "./view.ts";

const NONE = "There is no goal. Set one with /goal OBJECTIVE.";
const UNFINISHED: GoalStatus[] = ["active", "paused", "blocked", "budgetLimited"];
const NEXT: Record<GoalStatus, string> = {
  active: "If the agent is idle, send a message to go on.",
  paused: "Go on with /goal resume.",
  blocked: "Go on with /goal resume.",
  budgetLimited: "Raise the budget with /goal budget.",
  complete: "Set a new one with /goal OBJECTIVE.",
};

export async function goalCommand(driver: Driver, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const answer = await runSubcommand(driver, args.trim());
  if (answer) await say(ctx, answer);
  // With no UI pi exits when the command returns.
  if (!ctx.hasUI) await ctx.waitForIdle();
}

async function runSubcommand(driver: Driver, text: string): Promise<string | undefined> {
  const { store, dock } = driver;
  const need = (word: string, statuses: GoalStatus[]): Goal => {
    const { goal } = store;
    if (goal && statuses.includes(goal.status)) return goal;
    const cause = goal ? `The goal is ${goal.status}, so /goal ${word} does not apply. ${NEXT[goal.status]}` : NONE;
    throw new Error(
      /\s/.test(text) ? `${cause}\n${AS_OBJECTIVE} To set both at once: /goal --${word} "..." OBJECTIVE` : cause,
    );
  };
  switch (text.toLowerCase()) {
    case "":
    case "status":
      return store.goal ? describeGoal(store.goal) : NONE;
    case "pause":
      need("pause", ["active"]);
      store.change({ status: "paused" });
      driver.tellModelToStop();
      return `Goal paused. ${NEXT.paused}`;
    case "resume":
      await resolveModel(dock.ctx);
      requirePrice(need("resume", ["paused", "blocked"]), dock.ctx.model);
      noteMasked(dock, "/goal resume");
      driver.resume();
      if (!dock.ctx.hasUI) return undefined;
      return activityOf(dock).pending ? "Goal resumed. It waits for the work in /ps." : "Goal resumed.";
    case "clear":
      if (!store.goal) return NONE;
      driver.clear();
      return "Goal cleared.";
  }
  // As an objective this would start the very work that the user wants ended.
  if (/^(pause|resume|clear|stop|cancel)\s+(it|now|please|(the\s+)?goal)$/i.test(text))
    throw new Error(`Use /goal pause, resume or clear with nothing after it. ${AS_OBJECTIVE}`);
  if (/^check(\s|$)/i.test(text)) {
    need("check", UNFINISHED);
    const check = parseCheck(text.slice("check".length));
    const note = vetFlowCheck(dock, check);
    store.change({ check });
    noteMasked(dock, `/goal ${text}`);
    return `The goal completes only when this ${flowInCheck(check) === undefined ? "shell command" : "flow"} succeeds: ${check}${note}`;
  }
  if (changesBudget(text)) return changeBudget(driver, need("budget", UNFINISHED), text);
  return start(driver, text);
}

async function start(driver: Driver, typed: string): Promise<string | undefined> {
  const { store, dock } = driver;
  const goal = parseGoal(typed, dock.ctx.cwd);
  if (!toolsOf(dock).own("update_goal")) {
    throw new Error("The update_goal tool is off or taken by another package, so no goal could end. See /drydock.");
  }
  const note = vetFlowCheck(dock, goal.check);
  await permitTool(dock, "create_goal", { objective: goal.objective }, { typed: true });
  await resolveModel(dock.ctx);
  requirePrice(goal, dock.ctx.model);
  const old = store.goal;
  if (old && old.status !== "complete") {
    if (!dock.ctx.hasUI) throw new Error("An unfinished goal exists. Remove it first with /goal clear.");
    const replace = await queueDialog(dock, undefined, (ui, signal) =>
      ui.confirm(
        "Replace the unfinished goal?",
        `This goal and its progress are dropped:\n${oneLine(old.objective, Infinity)}`,
        { signal, risky: true },
      ),
    );
    if (!replace) return dock.closing.aborted ? undefined : "The goal stays as it was.";
  }
  noteMasked(dock, `/goal ${typed}`, `/goal ${goal.objective}`);
  driver.start(goal);
  const check = goal.check ? `Check: ${oneLine(goal.check, 300)}${note}\n` : "";
  const stop = editorOf(dock) ? "Cancelling" : "Esc";
  return dock.ctx.hasUI ? `Goal set: ${oneLine(goal.objective, 300)}\n${check}${stop} pauses it.` : undefined;
}
