// Sees to what GitHub and the reviewers want before CI is waited for: a conflict starts no run.

import { count } from "../../../lib/base/text.ts";
import type { PullState } from "../../../lib/domain/github/pull-state.ts";
import { reviewAgain } from "../agent.ts";
import { changedSince } from "../changes.ts";
import { type Journey, type Result, skipped } from "../journey.ts";
import { withoutRemote } from "../remote.ts";
import type { Run } from "../run.ts";
import { baseDemand, lookAtOurs } from "../watch/look.ts";
import { postReplies } from "../watch/replies.ts";
import { forTheModel, runRound } from "../watch/round.ts";
import { saveWatch } from "../watch/state.ts";
import { requireNoUnknownChanges } from "../watch/take-up.ts";

/** A busy base can move again during each run of CI. */
export const MAX_DEMANDS = 5;

export function mustMerge({ watch }: Journey, pull: PullState): boolean {
  return baseDemand(pull) !== undefined && (watch?.demands ?? 0) < MAX_DEMANDS;
}

export async function threads(run: Run): Promise<Result> {
  const { journey } = run;
  if (!journey.pr) return skipped("there is no pull request");
  const look = await lookAtOurs(run);
  const { round, demands = 0 } = journey.watch ?? {};
  if (round?.replies) await postReplies(run, look);
  if (round?.replies && !journey.watch?.round) return threads(run);
  const isCutShort = round && !round.replies;
  const [asks, merges] = [forTheModel(journey, look.asks), mustMerge(journey, look.pull)];
  if (!isCutShort && (merges || asks.length > 0)) await requireNoUnknownChanges(run);
  if (merges && !isCutShort) {
    // Somebody may have pointed the pull request at another branch.
    const { root, base = "" } = journey;
    const remotePrefix = base.slice(0, -(await withoutRemote(root, base)).length);
    const watch = { ...journey.watch, base: "due" as const, demands: demands + 1 };
    await run.save({ base: remotePrefix + look.pull.baseRefName, watch });
    return { back: "merge" };
  }
  if (asks.length > 0) await runRound(run, asks);
  else if (isCutShort) await saveWatch(run, { round: undefined });
  if (asks.length > 0 || isCutShort)
    return (await changedSince(run, journey.tested ?? "HEAD")).length > 0 ? reviewAgain(run) : threads(run);
  const replied = journey.watch?.replied?.length ?? 0;
  if (replied + look.asks.length === 0) return { text: "no comment to answer" };
  return { text: `${count(replied, "reply", "replies")} posted, ${look.asks.length} left to you` };
}
