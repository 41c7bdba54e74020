// After `/ship watch`: says how the pull request stands, waits for a change, and sends the journey back to see to it.

import { asOneWork, endWork } from "../../../lib/ui/attention.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { sendMasked } from "../../../lib/work/secrets/send.ts";
import { waitForIdleAgent } from "../agent.ts";
import type { Result } from "../journey.ts";
import { headline, summary } from "../report.ts";
import type { Run } from "../run.ts";
import { waitForChange } from "../watch/idle.ts";
import { lookOnce, Overtaken } from "../watch/look.ts";
import { saveWatch } from "../watch/state.ts";
import { takeUp } from "../watch/take-up.ts";

export async function watch(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const isFirst = !journey.watch?.seen;
  if (!isFirst && !dock.ctx.hasUI) return { text: "one pass, as there is no UI" };
  if (!isFirst) {
    const content = summary({ ...journey, spent: run.spent }, true);
    sendMasked(dock, { customType: "ship-watch", content, display: true }, { triggerTurn: false });
    await endWork(dock, headline(journey, true));
  }
  const { pull } = await (isFirst ? lookOnce(run) : asOneWork(dock, waitForChange(run), () => false));
  if (pull.state !== "OPEN") {
    await saveWatch(run, { ended: pull.state === "MERGED" ? "merged" : "closed" });
    return { text: `until it was ${journey.watch?.ended}` };
  }
  await waitForIdleAgent(run);
  const before = journey.pushed;
  await takeUp(run, isFirst);
  const isTested = before === journey.pushed && journey.tested === (await snapshot(journey.root));
  return { back: isTested ? "threads" : "merge" };
}

/**
 * A push or a merge during another stage is what a watch is there for. It throws all else, a second one at the same
 * commit, and one that comes before a round's replies, which would then name another's commit.
 */
export async function backToWatch(run: Run, error: unknown): Promise<Result> {
  const { watch, pushed } = run.journey;
  if (!(error instanceof Overtaken) || !watch?.on || watch.round || run.overtakenAt === pushed) throw error;
  run.overtakenAt = pushed;
  await saveWatch(run, { seen: undefined });
  return { back: "watch" };
}
