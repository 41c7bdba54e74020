import { count, oneLine } from "../../../lib/base/text.ts";
import { goalOwnerOf } from "../../../lib/domain/goal.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { giveUp, goalControlOf, goalOf, runModel, tryRepair, whileModelWorks } from "../agent.ts";
import { changedSince } from "../changes.ts";
import { isNewWork, type Result, skipped } from "../journey.ts";
import { testCommand } from "../project.ts";
import { HANDS_OFF, NOTHING_CHANGED, objective, withCriteria } from "../prompt.ts";
import { forkPoint } from "../remote.ts";
import { titleOf } from "../report.ts";
import type { Run } from "../run.ts";

/** The limits of a goal. */
const MAX_CARD_CHARS = 3000;
const MAX_STEPS = 100;
const MAX_STEP_CHARS = 500;
const MAX_REPAIRS = 1;

export async function build(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const { card, description, root } = journey;
  if (!isNewWork(journey)) return skipped("the work was there already");
  // Settled before the model starts, so that it cannot choose its own test.
  await run.save({ check: journey.check ?? testCommand(dock.ctx.cwd, root) });
  const task = objective(
    titleOf(journey) ?? "",
    card?.description.slice(0, MAX_CARD_CHARS).toWellFormed(),
    description,
  );
  const whole = task + withCriteria(card?.criteria ?? []);
  const hasGoals = toolsOf(dock).own("create_goal") && toolsOf(dock).own("update_goal");
  if (!hasGoals) await runModel(run, whole);
  const text = hasGoals
    ? await reachGoal(run, task)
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
  const owner = Object.assign(goalOwnerOf(dock), { owned: true });
  await whileModelWorks(
    run,
    () => setGoal(run, `${task}\n${HANDS_OFF}`),
    () => goalOf(dock)?.status !== "active",
  ).finally(() => Object.assign(owner, { owned: false }));
  const goal = goalOf(dock);
  if (!goal || goal.id !== journey.goalId) throw new Error("Its goal was cleared or replaced.");
  if (goal.status !== "complete")
    throw new Error(`Its goal is ${goal.status}${goal.reason ? `: ${oneLine(goal.reason, 600)}` : ""}.`);
  return `goal complete${goal.steps.length > 0 ? `, ${count(goal.steps.length, "step")}` : ""}`;
}

async function setGoal(run: Run, task: string): Promise<void> {
  const { dock, journey } = run;
  const old = goalOf(dock);
  // A kill may have come between making the goal and saving its id.
  if (old && (old.id === journey.goalId || (old.objective === task && old.status !== "complete"))) {
    await run.save({ goalId: old.id });
    return goalControlOf(dock)?.resume();
  }
  if (old && old.status !== "complete") throw new Error("Another goal is unfinished. Finish it, or use /goal clear.");
  const { data } = await run.tool("create_goal", { objective: task, check: journey.check });
  const criteria = journey.card?.criteria.slice(0, MAX_STEPS) ?? [];
  const steps = criteria.map((text) => ({ text: oneLine(text, MAX_STEP_CHARS), done: false }));
  journey.goalId = data.goal?.id;
  if (steps.length > 0) await run.tool("update_goal", { steps });
  await run.save();
  goalControlOf(dock)?.resume();
}
