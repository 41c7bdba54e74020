// Hands the conversation's model a piece of work, and waits until it is over.

import { setTimeout as sleep } from "node:timers/promises";
import { findService } from "../../lib/app/other-features.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import type { GoalControl } from "../../lib/contracts/goal.ts";
import { type Goal, goalOn } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { QuietJobs } from "../../lib/work/activity/quiet-jobs.ts";
import { snapshot } from "../../lib/work/git/snapshot.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import type { StageName } from "./journey.ts";
import { briefing } from "./prompt.ts";
import { titleOf } from "./report.ts";
import type { Run } from "./run.ts";

/** pi can turn idle with no event, as after a compaction. So it is polled, which costs no model request. */
const LOOK_MS = 100;

export function goalOf(dock: Dock): Goal | undefined {
  return goalOn(dock.ctx.sessionManager.getBranch());
}

export function goalControlOf(dock: Dock): GoalControl | undefined {
  return findService(dock, "goal-control");
}

/** Files must not change under an agent that is at work, such as on a prompt that the user typed meanwhile. */
export async function waitForIdleAgent({ dock, signal }: Run): Promise<void> {
  signal.throwIfAborted();
  while (!dock.ctx.isIdle()) await sleep(LOOK_MS, undefined, { signal });
}

/** Waits until the agent is idle and `isOver`. A stop of the journey stops the agent. */
export async function whileModelWorks(run: Run, start: () => unknown, isOver: () => boolean): Promise<void> {
  const { dock, signal } = run;
  await waitForIdleAgent(run);
  run.view.show("model");
  try {
    await start();
    do await sleep(LOOK_MS, undefined, { signal });
    while (!dock.ctx.isIdle() || !isOver());
  } finally {
    if (signal.aborted && !dock.closing.aborted) {
      if (goalOf(dock)?.id === run.journey.goalId) goalControlOf(dock)?.pause();
      activityOf(dock).mutePending();
      dock.ctx.abort();
    }
    run.view.show("code");
  }
}

/** One run of the model, with the jobs that it starts and the runs that they wake. */
export async function runModel(run: Run, instruction: string): Promise<void> {
  const { dock } = run;
  if (!turnLimitOf(dock).mayContinue()) throw new Error("--max-turns was reached.");
  const activity = activityOf(dock);
  const earlier = new Set(activity.list());
  let [aborted, compacted, failure] = [false, false, "it gave no answer" as string | undefined];
  const listeners = [
    dock.pi.on("agent_settled", (event) => {
      aborted = event.aborted;
    }),
    // `/compact` first aborts the run, and only then reports itself. That abort must not stop the journey.
    dock.pi.on("session_compact", ({ reason }) => {
      compacted ||= reason === "manual";
    }),
    dock.pi.on("message_end", ({ message }) => {
      if (message.role === "assistant")
        failure = message.stopReason === "error" ? (message.errorMessage ?? "") : undefined;
    }),
  ];
  const quietJobs = new QuietJobs(dock);
  const ownWork = (): Item[] => activity.list().filter((item) => !earlier.has(item) && item.kind !== "server");
  const timer = setInterval(() => {
    const stuck = !run.signal.aborted && quietJobs.check(ownWork());
    if (stuck) run.stop(stuck);
  }, LOOK_MS);
  const message = { customType: "drydock-ship", content: briefing(instruction, titleOf(run.journey)), display: false };
  await whileModelWorks(
    run,
    () => sendMasked(dock, message, { triggerTurn: true }),
    () => aborted || ownWork().length === 0,
  ).finally(() => {
    clearInterval(timer);
    for (const unlisten of listeners) unlisten();
  });
  if (turnLimitOf(dock).stopped) throw new Error("--max-turns was reached.");
  if (aborted && compacted) return runModel(run, instruction);
  if (aborted) throw new Error("You stopped it.");
  if (failure !== undefined) throw new Error(`The model failed: ${oneLine(failure, 500)}`);
}

/** Has the model fix what a stage found. Gives false, and does nothing, once the stage has had `limit` tries. */
export async function tryRepair(run: Run, stage: StageName, limit: number, instruction: string): Promise<boolean> {
  const { root, repairs, forgiven } = run.journey;
  const made = repairs[stage] ?? 0;
  if (made - (forgiven?.[stage] ?? 0) >= limit) return false;
  const before = await snapshot(root);
  // The try is counted before it runs, because its changes are shipped even if it is interrupted.
  await run.save({ repairs: { ...repairs, [stage]: made + 1 } });
  const from = run.dock.ctx.sessionManager.getBranch().length;
  await runModel(run, instruction).catch(async (error) => {
    if (before === (await snapshot(root))) await run.save({ repairs });
    throw error;
  });
  const found = goalControlOf(run.dock)?.concerns(from) ?? [];
  if (found.length > 0) await run.save({ concerns: [...new Set([...(run.journey.concerns ?? []), ...found])] });
  return true;
}

/** Sends a repair's changes to the review, which gets its rounds anew. */
export function reviewAgain({ journey: { review } }: Run): { back: StageName } {
  if (review) review.earlier = review.rounds;
  return { back: "review" };
}

/** Stops the journey at a stage that the model could not mend. After a resume the stage gets the same number of tries again. */
export async function giveUp(run: Run, stage: StageName, what: string, detail: string): Promise<never> {
  const { repairs, forgiven } = run.journey;
  await run.save({ forgiven: { ...forgiven, [stage]: repairs[stage] } });
  throw new Error(`${what} after ${count(repairs[stage] ?? 0, "repair")}.\n${detail}`);
}
