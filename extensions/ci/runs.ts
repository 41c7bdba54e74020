// GitHub's runs, jobs, checks and commit statuses, each reduced to one of our states.

import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { CiCheck, CiRun } from "../../lib/contracts/ci.ts";
import { get, list, page } from "../../lib/domain/github/api.ts";
import { faultOf } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import type { Dock } from "../../lib/session/dock.ts";

const RECENT_RUNS = 10;
/** How long GitHub may go on showing the attempt that a rerun replaces. */
const RERUN_LAG_MS = 120_000;

interface Progress {
  name: string;
  status: string;
  conclusion: string | null;
  html_url?: string;
}

interface RawRun extends Progress {
  id: number;
  workflow_id: number;
  event: string;
  head_sha: string;
  head_branch: string;
  run_attempt?: number;
}

export interface Job extends Progress {
  id: number;
  steps?: (Progress & { started_at?: string; completed_at?: string })[];
}

export interface Run extends CiRun {
  finished: boolean;
  attempt: number;
  branch: string;
}

/** The attempts that this conversation has rerun, by run. */
export function rerunsOf(dock: Dock): Map<number, { attempt: number; at: number }> {
  return dock.service("ci-reruns", () => new Map());
}

export const hasFailed = ({ conclusion }: Progress): boolean => conclusion === "failure" || conclusion === "timed_out";

function checkOf({ name, status, conclusion, html_url: url }: Progress): CiCheck {
  const detail = (status === "completed" && conclusion) || status;
  const about = { name: oneLine(name ?? "", 80), detail: oneLine(detail, 30), url: oneLine(url ?? "") };
  if (status !== "completed") return { ...about, state: "pending" };
  if (detail === "skipped") return { ...about, state: "never_started" };
  return { ...about, state: detail === "success" || detail === "neutral" ? "passed" : "failed" };
}

export function jobsOf(gh: Gh, runId: number): Promise<Job[]> {
  return list<Job>(gh, `actions/runs/${runId}/jobs`, "jobs");
}

/** A run that is still going has failed once one of its jobs has. `deep` looks for that. */
async function runOf(gh: Gh, raw: RawRun, deep: boolean): Promise<Run> {
  const { id, head_sha: commit, head_branch: branch, run_attempt: attempt = 1 } = raw;
  const run = { ...checkOf(raw), id, commit, branch, attempt, finished: raw.status === "completed" };
  const rerun = rerunsOf(gh.dock).get(id);
  if (rerun?.attempt === attempt && run.state !== "passed" && Date.now() - rerun.at < RERUN_LAG_MS) {
    if (run.finished) return { ...run, state: "pending", detail: "rerun requested", finished: false };
  }
  if (run.detail === "action_required") return { ...run, state: "never_started", detail: "needs approval" };
  const failing = deep && raw.status !== "completed" && (await jobsOf(gh, id)).some(hasFailed);
  return failing ? { ...run, state: "failed", detail: "still running" } : run;
}

async function runsOf(gh: Gh, raws: RawRun[], deep: boolean): Promise<Run[]> {
  const runs: Run[] = [];
  // One at a time, as GitHub asks of its clients.
  for (const raw of raws) runs.push(await runOf(gh, raw, deep));
  return runs;
}

export async function oneRun(gh: Gh, id: number): Promise<Run> {
  return runOf(gh, await get(gh, `actions/runs/${id}`), true);
}

/** Newest first. A later run of the same workflow for the same event replaces an earlier one. */
export async function commitRuns(gh: Gh, commit: string, branch?: string): Promise<Run[]> {
  const all = await list<RawRun>(gh, `actions/runs?head_sha=${commit}`, "workflow_runs");
  const own = all.filter((run) => run.head_sha === commit && (!branch || run.head_branch === branch));
  const groups = Map.groupBy(
    own.sort((a, b) => b.id - a.id),
    (run) => `${run.workflow_id} ${run.name} ${run.event}`,
  );
  return runsOf(
    gh,
    [...groups.values()].flatMap((group) => group.slice(0, 1)),
    true,
  );
}

export async function recentRuns(gh: Gh, branch: string, status = ""): Promise<Run[]> {
  const path = `actions/runs?branch=${encodeURIComponent(branch)}&per_page=${RECENT_RUNS}${status && `&status=${status}`}`;
  return runsOf(gh, (await page<RawRun>(gh, path, "workflow_runs")).items, false);
}

/** What other services report on a commit. A token may not be allowed to read it, which goes into `notes`. */
export async function otherChecks(gh: Gh, commit: string, notes: string[]): Promise<CiCheck[]> {
  const read = <T>(what: string, path: string, key: string): Promise<T[]> =>
    list<T>(gh, `commits/${commit}/${path}`, key).catch((error) => {
      if (faultOf(error) !== "forbidden" && faultOf(error) !== "not-found") throw error;
      notes.push(`${what} could not be read, and are not counted. ${messageOf(error)}`);
      return [];
    });
  const checks = await read<Progress & { app?: { slug: string } }>("Other checks", "check-runs", "check_runs");
  type Status = { context: string; state: string; target_url?: string };
  const statuses = await read<Status>("Commit statuses", "status", "statuses");
  return [
    // Each job of a run is a check too.
    ...checks.filter(({ app, html_url: url }) => app?.slug !== "github-actions" || (url && !url.includes("/job"))),
    ...statuses.map(({ context: name, state, target_url: html_url }) => {
      return { name, status: state === "pending" ? state : "completed", conclusion: state, html_url };
    }),
  ].map(checkOf);
}
