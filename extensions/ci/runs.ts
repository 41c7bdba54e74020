// GitHub's runs, jobs, checks and commit statuses, each reduced to one of our states.

import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { CiCheck, CiRun } from "../../lib/contracts/ci.ts";
import { apiPath, get, list, page } from "../../lib/domain/github/api.ts";
import { isUnreadable } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import type { Dock } from "../../lib/session/dock.ts";

const RECENT_RUNS = 10;
/** How long GitHub may go on showing the attempt that a rerun replaces. */
const RERUN_LAG_MS = 120_000;
const NEEDS_APPROVAL = "needs approval";
const RERUN_REQUESTED = "rerun requested";

interface Progress {
  id?: number;
  name: string;
  status: string;
  conclusion: string | null;
  html_url?: string;
  app?: { id?: number; slug: string };
}

export interface RawRun extends Progress {
  id: number;
  workflow_id: number;
  path?: string;
  event: string;
  head_sha: string;
  head_branch: string;
  run_attempt?: number;
}

export interface Job extends Progress {
  id: number;
  steps?: (Progress & { started_at?: string; completed_at?: string })[];
}

/** A job, another service's check or a commit status. */
export interface Check extends CiCheck {
  id?: number;
  /** Its whole name, as a branch rule has it. */
  context: string;
  appId?: number;
}

export interface Run extends CiRun {
  finished: boolean;
  attempt: number;
  branch: string;
  event: string;
  workflowId: number;
  /** Its workflow file. */
  path: string;
  /** Empty until `addDetails`. */
  jobs: Check[];
}

export interface CommitChecks {
  /** By run. None if the checks could not be read. */
  jobs?: Map<number, Check[]>;
  /** What other services report. */
  others: Check[];
  /** What the token may not read, in sentences. */
  unread: string[];
}

/** The attempts that this conversation has rerun, by run. */
export function rerunsOf(dock: Dock): Map<number, { attempt: number; at: number }> {
  return dock.service("ci-reruns", () => new Map());
}

export const hasFailed = ({ conclusion }: Progress): boolean => conclusion === "failure" || conclusion === "timed_out";
export const isFailed = ({ state }: CiCheck): boolean => state === "failed";
export const needsPerson = ({ detail }: CiCheck): boolean => detail === NEEDS_APPROVAL || detail === "action_required";
/** A job that was cancelled is left out: another's failure cancels the rest of a matrix. */
export const failedJobs = ({ jobs }: Run): Check[] => jobs.filter((it) => isFailed(it) && it.detail !== "cancelled");

function checkOf({ id, name: context = "", status, conclusion, html_url: url, app }: Progress): Check {
  const detail = (status === "completed" && conclusion) || status;
  const shown = { name: oneLine(context ?? "", 80), detail: oneLine(detail, 30), url: oneLine(url ?? "") };
  const about = { ...shown, id, context, appId: app?.id };
  if (detail === "skipped" || detail === "action_required") return { ...about, state: "never_started" };
  if (status !== "completed") return { ...about, state: "pending" };
  return { ...about, state: detail === "success" || detail === "neutral" ? "passed" : "failed" };
}

export function jobsOf(gh: Gh, runId: number): Promise<Job[]> {
  return list<Job>(gh, `actions/runs/${runId}/jobs`, "jobs");
}

function runOf(gh: Gh, raw: RawRun): Run {
  const { id, head_sha: commit, head_branch: branch, run_attempt: attempt = 1, event, path = "" } = raw;
  const finished = raw.status === "completed";
  const run = { ...checkOf(raw), id, commit, branch, attempt, event, path, finished, workflowId: raw.workflow_id };
  const rerun = rerunsOf(gh.dock).get(id);
  if (finished && rerun?.attempt === attempt && Date.now() - rerun.at < RERUN_LAG_MS)
    return { ...run, jobs: [], state: "pending", detail: RERUN_REQUESTED, finished: false };
  return { ...run, jobs: [], detail: run.detail === "action_required" ? NEEDS_APPROVAL : run.detail };
}

/** Gives a run its jobs, and finds out whom it waits for. `known` may be stale for a run that is going again. */
export async function addDetails(gh: Gh, run: Run, known?: CommitChecks["jobs"]): Promise<void> {
  if (run.detail === RERUN_REQUESTED) return;
  run.jobs = known && run.finished ? (known.get(run.id) ?? []) : (await jobsOf(gh, run.id)).map(checkOf);
  if (![run, ...run.jobs].some(({ detail }) => detail === "waiting")) return;
  const held = await get<{ reviewers?: unknown[] }[]>(gh, `actions/runs/${run.id}/pending_deployments`).catch(
    (error) => (isUnreadable(error) ? undefined : Promise.reject(error)),
  );
  // An environment with no reviewers holds a job only for its timer.
  if (!held || held.some(({ reviewers }) => reviewers?.length))
    Object.assign(run, { state: "never_started", detail: NEEDS_APPROVAL });
}

export async function oneRun(gh: Gh, id: number): Promise<Run> {
  const run = runOf(gh, await get(gh, `actions/runs/${id}`));
  await addDetails(gh, run);
  return run;
}

/** Newest first. Some runs, such as CodeQL's, have the pull request's ref for a branch. */
export async function commitRuns(gh: Gh, commit: string, branch?: string): Promise<Run[]> {
  const all = await list<RawRun>(gh, apiPath`actions/runs?head_sha=${commit}`, "workflow_runs");
  return all
    .filter((run) => run.head_sha === commit)
    .filter((run) => !branch || run.head_branch === branch || /^refs\/pull\/\d+\/(head|merge)$/.test(run.head_branch))
    .sort((a, b) => b.id - a.id)
    .map((raw) => runOf(gh, raw));
}

export async function recentRuns(gh: Gh, branch: string, status = ""): Promise<Run[]> {
  const path = apiPath`actions/runs?branch=${branch}&per_page=${RECENT_RUNS}` + (status && `&status=${status}`);
  return (await page<RawRun>(gh, path, "workflow_runs")).items.map((raw) => runOf(gh, raw));
}

export async function commitChecks(gh: Gh, commit: string): Promise<CommitChecks> {
  const unread: string[] = [];
  const read = <T>(what: string, path: string, key: string): Promise<T[] | undefined> =>
    list<T>(gh, apiPath`commits/${commit}/${path}`, key).catch((error) => {
      if (!isUnreadable(error)) throw error;
      unread.push(`${what} could not be read. ${messageOf(error)}`);
      return undefined;
    });
  const checks = await read<Progress>("Its checks", "check-runs", "check_runs");
  type Status = { context: string; state: string; target_url?: string };
  const statuses = (await read<Status>("Its statuses", "status", "statuses")) ?? [];
  // Each job of a run is a check too. Run 0 stands for no run.
  const byRun = Map.groupBy(checks ?? [], ({ app, html_url: url }) =>
    app?.slug === "github-actions" ? Number(url?.match(/\/runs\/(\d+)\/job/)?.[1] ?? 0) : 0,
  );
  const jobs = new Map([...byRun].map(([id, all]) => [id, all.map(checkOf)]));
  const reported = statuses.map(({ context: name, state, target_url: html_url }) =>
    checkOf({ name, status: state === "pending" ? state : "completed", conclusion: state, html_url }),
  );
  return { jobs: checks && jobs, others: [...(jobs.get(0) ?? []), ...reported], unread };
}
