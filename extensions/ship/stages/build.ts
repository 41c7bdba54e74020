import { codeSpan, count, oneLine } from "../../../lib/base/text.ts";
import { goalOwnerOf } from "../../../lib/domain/goal.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { giveUp, goalControlOf, goalOf, runModel, tryRepair, whileModelWorks } from "../agent.ts";
import { changedSince } from "../changes.ts";
import { coversCommand } from "../coverage.ts";
import { isNewWork, type Result, skipped } from "../journey.ts";
import { approvedPlan, MAX_STEP_CHARS, MAX_STEPS } from "../plan.ts";
import { devCommand } from "../project.ts";
import { HANDS_OFF, NAME_PAGES, NOTHING_CHANGED, objective, withCriteria } from "../prompt.ts";
import { forkPoint } from "../remote.ts";
import { titleOf } from "../report.ts";
import type { Run } from "../run.ts";
import { FOLLOW_PLAN, withCheck, withPlan } from "../start-prompt.ts";

/** It must fit in a goal's objective. */
const MAX_CARD_CHARS = 3000;
const MAX_REPAIRS = 1;

export async function build(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const { card, description } = journey;
  if (!isNewWork(journey)) return skipped("the work was there already");
  const task = objective(
    titleOf(journey) ?? "",
    card?.description.slice(0, MAX_CARD_CHARS).toWellFormed(),
    description,
  );
  const wanted = task + withCriteria(card?.criteria ?? []) + withCheck(journey.check);
  const plan = journey.plan && (await approvedPlan(run, wanted));
  const whole = plan ? wanted + withPlan(plan) : wanted;
  const hasGoals = toolsOf(dock).own("create_goal") && toolsOf(dock).own("update_goal");
  if (!hasGoals) await runModel(run, whole);
  const text = hasGoals
    ? await reachGoal(run, plan ? `${task}\n${FOLLOW_PLAN}` : task)
    : "one run of the model; the goal was skipped, as that feature is off";
  // The goal's check passes on untouched files too.
  while ((await changedSince(run, await forkPoint(journey))).length === 0) {
    if (!(await tryRepair(run, "build", MAX_REPAIRS, `${NOTHING_CHANGED}\n${whole}`)))
      return giveUp(run, "build", `Nothing differs from ${journey.base}`, "The model's last answer may say why.");
  }
  return { text };
}

async function reachGoal(run: Run, task: string): Promise<string> {
  const { dock, journey } = run;
  const agreedCheck = journey.check && (await coversCommand(run, journey.check)) ? journey.check : undefined;
  const owner = Object.assign(goalOwnerOf(dock), { owned: true, agreedCheck });
  await whileModelWorks(
    run,
    () => setGoal(run, `${task}\n${HANDS_OFF}${devCommand(dock.ctx.cwd, journey.root) ? `\n${NAME_PAGES}` : ""}`),
    () => goalOf(dock)?.status !== "active",
  ).finally(() => Object.assign(owner, { owned: false, agreedCheck: undefined }));
  const goal = goalOf(dock);
  if (!goal || goal.id !== journey.goalId) throw new Error("Its goal was cleared or replaced.");
  const open = goal.steps.filter(({ done }) => !done).map(({ text }) => `Open step: ${codeSpan(oneLine(text))}`);
  await run.save({
    concerns: [...(goalControlOf(dock)?.concerns() ?? []), ...(goal.status === "complete" ? open : [])],
  });
  if (goal.status !== "complete")
    throw new Error(`Its goal is ${goal.status}${goal.reason ? `: ${oneLine(goal.reason, 600)}` : ""}.`);
  return `goal complete${goal.steps.length > 0 ? `, ${count(goal.steps.length, "step")}` : ""}`;
}

async function setGoal(run: Run, task: string): Promise<void> {
  const { dock, journey } = run;
  const old = goalOf(dock);
  // A kill may have come between making the goal and saving its id.
  const own = old && (old.id === journey.goalId || (old.objective === task && old.status !== "complete")) && old;
  if (own && (own.status === "complete" || own.check === (journey.check && secretGuard(dock).mask(journey.check)))) {
    await run.save({ goalId: own.id });
    return goalControlOf(dock)?.resume();
  }
  // The user has given other checks, and a goal keeps the one that it was made with.
  if (own) goalControlOf(dock)?.clear();
  else if (old && old.status !== "complete")
    throw new Error("Another goal is unfinished. Finish it, or use /goal clear.");
  const { data } = await run.tool("create_goal", { objective: task, check: journey.check });
  const texts = journey.plan?.steps ?? journey.card?.criteria.slice(0, MAX_STEPS) ?? [];
  const steps = own ? own.steps : texts.map((text) => ({ text: oneLine(text, MAX_STEP_CHARS), done: false }));
  journey.goalId = data.goal?.id;
  if (steps.length > 0) await run.tool("update_goal", { steps });
  await run.save();
  goalControlOf(dock)?.resume();
}
