// Runs the stages in order. Each is safe to repeat, so going on after a stop or a kill is running the saved one again.

import { oneLine } from "../../lib/base/text.ts";
import { listPaths } from "../../lib/domain/commit/staged.ts";
import { git, revParse } from "../../lib/work/git/git.ts";
import { snapshot } from "../../lib/work/git/snapshot.ts";
import { reviewAgain, waitForIdleAgent } from "./agent.ts";
import { changedSince, isAmong } from "./changes.ts";
import { settleTerms } from "./consent.ts";
import { type Result, STAGES, type StageName, stageAfter } from "./journey.ts";
import { describeStop } from "./refusals.ts";
import { progressLine } from "./report.ts";
import type { Run } from "./run.ts";
import { branch } from "./stages/branch.ts";
import { build } from "./stages/build.ts";
import { card } from "./stages/card.ts";
import { ci } from "./stages/ci.ts";
import { comment } from "./stages/comment.ts";
import { commit } from "./stages/commit.ts";
import { look } from "./stages/look.ts";
import { merge } from "./stages/merge.ts";
import { mergeable } from "./stages/mergeable.ts";
import { pr } from "./stages/pr.ts";
import { push } from "./stages/push.ts";
import { review } from "./stages/review.ts";
import { test } from "./stages/tests.ts";
import { threads } from "./stages/threads.ts";
import { verify } from "./stages/verify.ts";
import { backToWatch, watch } from "./stages/watch.ts";

const STAGE_FUNCTIONS: Record<StageName, (run: Run) => Promise<Result>> = {
  card,
  branch,
  build,
  look,
  review,
  merge,
  test,
  verify,
  commit,
  push,
  pr,
  threads,
  ci,
  mergeable,
  comment,
  watch,
};

export async function runStages(run: Run): Promise<void> {
  const { dock, journey, signal } = run;
  // What a watch saw before it stopped may be out of date.
  if (journey.stage === "watch") delete journey.watch?.seen;
  await run.save({ stopped: undefined });
  const unwatch = run.watchSpend();
  try {
    if (await changedSinceTests(run)) await goBack(run, journey.pushed ? reviewAgain(run).back : "test");
    for (let { stage } = journey; stage; stage = journey.stage) {
      await waitForIdleAgent(run);
      await requireJourneyBranch(run);
      await settleTerms(run);
      run.view.show("code");
      if (!dock.ctx.hasUI) console.error(`ship: ${progressLine(journey, run.spent)}`);
      const result = await STAGE_FUNCTIONS[stage](run).catch((error) => backToWatch(run, error));
      signal.throwIfAborted();
      if ("back" in result) await goBack(run, result.back);
      else {
        await run.save({
          stage: stageAfter(journey, stage),
          outcomes: { ...journey.outcomes, [stage]: result },
        });
        run.view.stageEnded(stage, result);
      }
    }
    await noteLateChanges(run);
  } catch (error) {
    const why = dock.closing.aborted ? "The conversation ended." : describeStop(signal.aborted ? signal.reason : error);
    await run.save({ stopped: why.slice(0, 4000).toWellFormed() });
  } finally {
    unwatch();
    run.view.hide();
  }
}

/** Drops the outcomes from `stage` up to the commit, which were about older files, and what GitHub had said of them. */
function goBack(run: Run, stage: StageName): Promise<void> {
  const outcomes = { ...run.journey.outcomes };
  for (const stale of STAGES.slice(STAGES.indexOf(stage), STAGES.indexOf("push"))) delete outcomes[stale];
  for (const stale of ["threads", "ci", "mergeable"] as const)
    if (STAGES.indexOf(stale) >= STAGES.indexOf(stage)) delete outcomes[stale];
  return run.save({ stage, outcomes });
}

/** Edits made after the commit, as during the wait for CI, are not in the pull request. */
async function noteLateChanges(run: Run): Promise<void> {
  const { outcomes, strays = {}, leftOut = [] } = run.journey;
  const late = (await changedSince(run, "HEAD")).filter(
    (path) => !isAmong([...leftOut, ...Object.keys(strays).filter((it) => !strays[it])], path),
  );
  if (!outcomes.commit || late.length === 0) return;
  outcomes.commit.note = `changed since, and not shipped: ${listPaths(late, 5)}`;
  await run.save();
}

async function requireJourneyBranch({ journey: { root, branch: expected, stage } }: Run): Promise<void> {
  if (stage === "card" || stage === "branch" || stage === "watch") return;
  const now = await git(root, ["branch", "--show-current"]);
  if (now === expected) return;
  throw new Error(`The work is on ${expected}, but ${oneLine(now) || "a detached HEAD"} is checked out. Switch back.`);
}

/** Whether the user changed files or commits while the journey was stopped. They are then tested before the push. */
async function changedSinceTests(run: Run): Promise<boolean> {
  const { root, stage = "card", tested, pushed, watch } = run.journey;
  if (STAGES.indexOf(stage) <= STAGES.indexOf("test")) return false;
  // A watch sends nothing of the user's, and a round of comments that was cut short is finished first.
  if (stage === "watch" || (stage === "threads" && watch?.round && !watch.round.replies)) return false;
  await requireJourneyBranch(run);
  return tested !== (await snapshot(root)) || (pushed !== undefined && pushed !== (await revParse(root, "HEAD")));
}
