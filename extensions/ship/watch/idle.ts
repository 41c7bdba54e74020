// Waits until the pull request has changed. No model is asked, and GitHub counts about two requests an hour.

import { faultOf, type GhError } from "../../../lib/domain/github/faults.ts";
import { pullChanges } from "../../../lib/domain/github/pull-changes.ts";
import { reachGitHub } from "../github.ts";
import type { Run } from "../run.ts";
import { clockOf, digestOfLook, type Look, lookOnce } from "./look.ts";

const POLL_MS = 60_000;
/** For what leaves no trace in the cheap request. */
const FULL_LOOK_MS = 30 * 60_000;
/** Six hours of polls. A laptop that sleeps makes none. */
const MAX_FAILURES = 360;

export async function waitForChange(run: Run): Promise<Look> {
  const { dock, journey, signal } = run;
  const clock = clockOf(dock);
  const hasChanged = pullChanges(await reachGitHub(dock, journey.root, signal), Number(journey.pr?.number));
  let [nextLook, failures, pause] = [0, 0, POLL_MS];
  for (;;) {
    await clock.sleep(pause, signal);
    try {
      if (await hasChanged()) nextLook = 0;
      if (clock.now() >= nextLook) {
        const look = await lookOnce(run);
        const isKnown = look.pull.mergeable !== "UNKNOWN";
        if (look.pull.state !== "OPEN" || (isKnown && digestOfLook(look) !== journey.watch?.seen)) return look;
        if (isKnown && (await hasCiChanged(run))) return look;
        if (isKnown) nextLook = clock.now() + FULL_LOOK_MS;
      }
      [failures, pause] = [0, POLL_MS];
    } catch (error) {
      if (!["unreachable", "rate-limit"].includes(`${faultOf(error)}`) || ++failures > MAX_FAILURES) throw error;
      pause = Math.max((error as GhError).retryAfterMs ?? 0, POLL_MS);
    }
  }
}

/** Checks that were not green can turn so with no push, as after a maintainer's approval. */
async function hasCiChanged(run: Run): Promise<boolean> {
  const { outcomes, watch } = run.journey;
  if (!outcomes.ci?.open?.length) return false;
  return (await run.tool("ci", { action: "status" })).data.state !== watch?.ci?.state;
}
