// Which of a commit's runs make its verdict, where one workflow has run more than once.

import { list } from "../../lib/domain/github/api.ts";
import { isUnreadable } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import type { Run } from "./runs.ts";

/** How many cancelled jobs of a run are asked why. */
const MAX_ASKED = 12;

const hasVerdict = ({ detail }: Run): boolean => detail !== "skipped" && detail !== "cancelled";

/** Takes and gives them newest first. */
export async function countedRuns(gh: Gh, runs: Run[]): Promise<Run[]> {
  const kept: Run[] = [];
  for (const run of runs) {
    const others = runs.filter((it) => it !== run && it.workflowId === run.workflowId && it.name === run.name);
    const twins = others.filter(({ event }) => event === run.event);
    const later = twins.filter(({ id }) => id > run.id);
    if (run.detail === "skipped") {
      if (later.length === 0 && twins.every(({ detail }) => detail === "skipped")) kept.push(run);
    } else if (run.detail === "cancelled") {
      if (later.some(({ detail }) => detail === "cancelled") || later.some((it) => replaces(it, run))) continue;
      // A concurrency group cancels either of two runs, whatever their events.
      const stands = others.some((it) => hasVerdict(it) && !skipsUnpassed(it, run));
      if (!stands || (await ranOutOfTime(gh, run))) kept.push(run);
    } else if (!later.some((it) => replaces(it, run))) kept.push(run);
  }
  return kept;
}

function replaces(later: Run, earlier: Run): boolean {
  return hasVerdict(later) && !skipsUnpassed(later, earlier);
}

/** Whether `run` skipped a job that `other` has not passed, as a run for a new label skips the tests. */
function skipsUnpassed(run: Run, other: Run): boolean {
  const skipped = run.jobs.filter(({ detail }) => detail === "skipped");
  // A matrix that is skipped keeps the name that it has before its values are filled in.
  const stems = skipped.map(({ context }) => context.replace(/\$\{\{.*/, ""));
  const unpassed = other.jobs.filter(({ state }) => state === "failed" || state === "pending");
  const ran = (name: string): boolean => run.jobs.some((it) => it.context === name && it.detail !== "skipped");
  return unpassed.some(({ context }) => !ran(context) && stems.some((stem) => context.startsWith(stem)));
}

/** GitHub calls a job that hit its time limit cancelled too. Only its annotation tells the two apart. */
async function ranOutOfTime(gh: Gh, { jobs }: Run): Promise<boolean> {
  const known = gh.dock.service("ci-timeouts", () => new Map<number | undefined, boolean>());
  for (const { id } of jobs.filter(({ detail }) => detail === "cancelled").slice(0, MAX_ASKED)) {
    if (!known.has(id)) {
      const said = await list<{ message: string }>(gh, `check-runs/${id}/annotations`).catch((error) =>
        isUnreadable(error) ? [] : Promise.reject(error),
      );
      const late = said.some(({ message }) => /exceeded the maximum execution time/i.test(message));
      known.set(id, late);
    }
    if (known.get(id)) return true;
  }
  return false;
}
