// Watches CI as a pending activity, which ends with one result and costs no model turn until then.

import { setTimeout as sleep } from "node:timers/promises";
import { provideService } from "../../lib/app/other-features.ts";
import { shortPath } from "../../lib/base/paths.ts";
import { duration, messageOf } from "../../lib/base/text.ts";
import type { CiAnswer } from "../../lib/contracts/ci.ts";
import { faultOf, type GhError } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { historyOf } from "../../lib/work/activity/history.ts";
import type { Ending, Item } from "../../lib/work/activity/item.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { answerWithFailures } from "./failures.ts";
import { NEXT } from "./prompt.ts";
import { failedJobs, isFailed, needsPerson } from "./runs.ts";
import { type CiStatus, describeTarget, fetchStatus, reportOf, type Subject } from "./status.ts";
import { answer, failedRows, statusRows } from "./text.ts";

const PACE = {
  firstPauseMs: 5000,
  longestPauseMs: 30_000,
  /** How long after the start, or a new push, a first run may take to appear, or a required check after the rest. */
  firstRunMs: 120_000,
  /** The same without workflows, where only another service could report. */
  firstCheckMs: 20_000,
  /** How long GitHub may stay out of reach. */
  outageMs: 600_000,
  limitMs: 6 * 3600_000,
};

interface Waits {
  pace: typeof PACE;
  started: number;
  /** By repository and subject. */
  open: Map<string, Item>;
  /** By the id of the wait. */
  answers: Map<string | undefined, Promise<CiAnswer>>;
}

export function waitsOf(dock: Dock): Waits {
  return dock.service("ci-waits", () => {
    provideService(dock, "ci-wait-results", { takeResult: (waitId, signal) => takeResult(dock, waitId, signal) });
    return { pace: { ...PACE }, started: 0, open: new Map(), answers: new Map() };
  });
}

async function takeResult(dock: Dock, waitId: string, signal: AbortSignal): Promise<CiAnswer | undefined> {
  const activity = activityOf(dock);
  const item = activity.list().find(({ id }) => id === waitId);
  const stop = (): void => item?.stop();
  signal.addEventListener("abort", stop);
  await activity.ended(waitId, { take: true }).finally(() => signal.removeEventListener("abort", stop));
  return waitsOf(dock).answers.get(waitId);
}

/** Gives the activity's id. Asking twice for the same thing gives the same wait, so it wakes the agent once. */
export function startWait({ dock, cwd, host }: Gh, subject: Subject, first: CiStatus): string | undefined {
  const [waits, activity, key] = [waitsOf(dock), activityOf(dock), `${cwd}\0${subject}`];
  if (waits.open.has(key)) return waits.open.get(key)?.id;
  const stopped = new AbortController();
  const item = activity.add({
    kind: "wait",
    source: "ci",
    id: `ci-${++waits.started}`,
    title: `CI ${describeTarget(first)}`,
    detail: "",
    stop: (why) => stopped.abort(new Error(why ? `It was stopped: ${why}.` : "The user stopped it.")),
  });
  historyOf(dock).begin(item);
  waits.open.set(key, item);
  const signal = AbortSignal.any([stopped.signal, dock.closing]);
  let latest = first;
  const onStatus = (seen: CiStatus): void => {
    latest = seen;
    const all = [...seen.runs, ...seen.checks];
    item.title = `CI ${describeTarget(seen)}`;
    item.detail =
      all.length > 0 ? `${all.filter((it) => it.state !== "pending").length}/${all.length} done` : "no run yet";
    item.info = { Folder: shortPath(cwd), ...Object.fromEntries(seen.runs.map((run) => [run.id, run.url])) };
  };
  const ended = pollUntilDone({ dock, cwd, host, signal }, subject, first, onStatus).catch((error): CiAnswer => {
    const summary = `The wait for CI on ${describeTarget(latest)} ended with no verdict. ${messageOf(signal.reason ?? error)}`;
    return answer(
      { ...reportOf(latest), state: "unknown", cause: "no_verdict", summary },
      [],
      signal.aborted ? NEXT.stopped : "",
    );
  });
  waits.answers.set(item.id, ended);
  void dock.hold(
    ended.then(({ text, report }) => {
      waits.open.delete(key);
      item.ending = endingOf(report, signal.aborted);
      item.info = { ...item.info, Result: report.summary };
      if (dock.closing.aborted) activity.remove(item);
      else activity.finish(item, secretGuard(dock).maskAll({ type: "drydock-ci", text, details: report }));
    }),
  );
  return item.id;
}

function endingOf({ state }: CiAnswer["report"], wasStopped: boolean): Ending {
  if (state === "passed") return { how: "passed", outcome: "done" };
  if (state === "failed") return { how: "failed", outcome: "failed" };
  return { how: wasStopped ? "was stopped" : "ended with no verdict", outcome: "stopped" };
}

async function pollUntilDone(
  gh: Gh,
  subject: Subject,
  first: CiStatus,
  onStatus: (seen: CiStatus) => void,
): Promise<CiAnswer> {
  const { pace } = waitsOf(gh.dock);
  const deadline = Date.now() + pace.limitMs;
  let [seen, since, changed, pause, confirmed] = [first, Date.now(), Date.now(), pace.firstPauseMs, false];
  let excused: string | undefined;
  onStatus(seen);
  // Lets the caller ask for the result before even an immediate one comes.
  await sleep(0);
  for (;;) {
    if (seen.cause === "needs_person") return answer(reportOf(seen), [], NEXT.person);
    if (seen.state === "failed" && (excused !== failureFingerprint(seen) || !isGoing(seen))) {
      const failed = await explainFailure(gh, seen);
      // A failure that is not the branch's own must not hide a later one that is, and only an ended run can be rerun.
      if (failed.report.cause === "failed" || !isGoing(seen)) return failed;
      excused = failureFingerprint(seen);
    }
    const grace = seen.workflows ? pace.firstRunMs : pace.firstCheckMs;
    const nothingReported = seen.runs.length === 0 && (seen.workflows || seen.checks.length === 0);
    const mayStillCome =
      ((nothingReported || seen.cause === "no_run") && !seen.waitsForReady && Date.now() - since < grace) ||
      (seen.cause === "required_missing" && Date.now() - changed < pace.firstRunMs);
    const settled = seen.state !== "pending" && seen.state !== "failed" && !mayStillCome;
    if (settled && confirmed) return answer(reportOf(seen), statusRows(reportOf(seen), seen.runs.length));
    if (Date.now() > deadline) throw new Error(`It was still pending after ${duration(pace.limitMs)}, the limit.`);
    await sleep(settled ? pace.firstPauseMs : pause, undefined, { signal: gh.signal });
    const next = await retryThroughOutage(gh, deadline, () => fetchStatus(gh, subject, seen));
    // One run can end before the next appears, so a finished state counts only when two polls in a row agree.
    confirmed = statusFingerprint(next) === statusFingerprint(seen);
    if (!confirmed) changed = Date.now();
    if (next.commit === seen.commit) pause = Math.min(pause * 1.5, pace.longestPauseMs);
    else [since, pause] = [Date.now(), pace.firstPauseMs];
    seen = next;
    onStatus(seen);
  }
}

/** Whether anything will still end without a person. */
function isGoing({ runs, checks }: CiStatus): boolean {
  const held = runs.some(({ jobs, finished }) => !finished && jobs.some(({ detail }) => detail === "waiting"));
  if (held || [...runs, ...checks].some(needsPerson)) return false;
  return runs.some(({ finished }) => !finished) || checks.some(({ state }) => state === "pending");
}

function explainFailure(gh: Gh, seen: CiStatus): Promise<CiAnswer> {
  const report = reportOf(seen);
  return answerWithFailures(gh, seen, report, seen.runs.filter(isFailed)).catch((error) => {
    gh.signal?.throwIfAborted();
    return answer(report, failedRows(report), `Its errors could not be read. ${messageOf(error)}`);
  });
}

function failureFingerprint({ runs, checks }: CiStatus): string {
  const failed = [...runs.filter(isFailed).flatMap((run) => [run, ...failedJobs(run)]), ...checks.filter(isFailed)];
  return JSON.stringify(failed.map(({ id, name }) => [id, name]));
}

function statusFingerprint({ commit, runs, checks }: CiStatus): string {
  return JSON.stringify([commit, ...[...runs, ...checks].map(({ name, state }) => `${name} ${state}`).sort()]);
}

/** Waits and tries again during an outage or a rate limit. Any other fault is thrown, because the user must fix it. */
async function retryThroughOutage(gh: Gh, deadline: number, ask: () => Promise<CiStatus>): Promise<CiStatus> {
  const { pace } = waitsOf(gh.dock);
  for (let lost = 0; ; ) {
    try {
      return await ask();
    } catch (error) {
      const fault = faultOf(error);
      const pause = Math.max((error as GhError).retryAfterMs ?? 0, pace.longestPauseMs);
      if (fault === "unreachable") lost += pause;
      else if (fault !== "rate-limit") throw error;
      if (lost > pace.outageMs || Date.now() + pause > deadline) throw error;
      await sleep(pause, undefined, { signal: gh.signal });
    }
  }
}
