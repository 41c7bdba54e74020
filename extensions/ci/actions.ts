import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { messageOf } from "../../lib/base/text.ts";
import type { CiAnswer } from "../../lib/contracts/ci.ts";
import { openGitHub, possibleHosts, post } from "../../lib/domain/github/api.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { answerWithFailures } from "./failures.ts";
import { NEXT } from "./prompt.ts";
import { failedJobs, isFailed, type Run, recentRuns, rerunsOf } from "./runs.ts";
import type { Request } from "./schema.ts";
import { type CiStatus, describeTarget, fetchStatus, reportOf, type Subject } from "./status.ts";
import { currentRef } from "./target.ts";
import { answer, statusRows } from "./text.ts";
import { startWait } from "./wait.ts";

const ACTIONS = { status, logs, wait, rerun };
const SAYS: Record<Request["action"], string> = {
  status: "Asks GitHub for the state of",
  logs: "Fetches from GitHub the errors of",
  wait: "Keeps asking GitHub about",
  rerun: "Has GitHub run again the failed jobs of",
};

export async function runCiTool(
  dock: Dock,
  request: Request,
  cwd: string,
  signal?: AbortSignal,
): Promise<AgentToolResult<unknown>> {
  const { text, report } = await answerFor(dock, request, cwd, signal);
  const failures = report.failures.map(({ job, step }) => ({ job, step }));
  const details = { state: report.state, summary: report.summary, failures };
  return { content: [{ type: "text", text }], details, structuredContent: JSON.parse(JSON.stringify(report)) };
}

async function answerFor(dock: Dock, { action, runId }: Request, cwd: string, signal?: AbortSignal): Promise<CiAnswer> {
  const gh = await openGitHub(dock, cwd, signal);
  const subject = runId ?? (await currentRef(gh.cwd));
  return ACTIONS[action](gh, await fetchStatus(gh, subject), subject);
}

async function earlierRuns(gh: Gh, seen: CiStatus, subject: Subject, only?: "failure"): Promise<Run[]> {
  if (typeof subject === "number" || !seen.branch) return [];
  return (await recentRuns(gh, seen.branch, only)).filter(({ id }) => !seen.runs.some((run) => run.id === id));
}

async function status(gh: Gh, seen: CiStatus, subject: Subject): Promise<CiAnswer> {
  const report = reportOf(seen, await earlierRuns(gh, seen, subject));
  if (report.cause === "needs_person") return answer(report, statusRows(report, seen.runs.length), NEXT.person);
  const quiet = report.state === "never_started" && seen.runs.length === 0 && seen.workflows;
  const next = seen.runs.some(isFailed) ? NEXT.failed : report.state === "pending" ? NEXT.pending : "";
  return answer(report, statusRows(report, seen.runs.length), quiet ? NEXT.justPushed : next);
}

async function logs(gh: Gh, seen: CiStatus, subject: Subject): Promise<CiAnswer> {
  const report = reportOf(seen);
  if (seen.state === "failed") return answerWithFailures(gh, seen, report, seen.runs.filter(isFailed));
  const tolerant = seen.runs.filter((run) => failedJobs(run).length > 0);
  if (tolerant.length > 0) return answerWithFailures(gh, seen, report, tolerant);
  const earlier = (await earlierRuns(gh, seen, subject, "failure")).find(isFailed);
  if (!earlier) return answer(report, [], "There is no failed run, so there are no errors to show.");
  const note = `The latest failed run, ${earlier.id}, is an earlier one, of ${earlier.commit.slice(0, 7)}.`;
  return answerWithFailures(gh, seen, { ...reportOf(seen, [earlier]), notes: [...report.notes, note] }, [earlier]);
}

async function wait(gh: Gh, seen: CiStatus, subject: Subject): Promise<CiAnswer> {
  const report = reportOf(seen);
  if (report.state === "not_pushed") return answer(report, [], "No wait was started.");
  if (report.cause === "needs_person") return answer(report, [], "No wait was started.", NEXT.person);
  const waitId = startWait(gh, subject, seen);
  const summary = `Waiting for CI on ${describeTarget(seen)} (${waitId}).`;
  return answer({ ...report, state: "pending", cause: "pending", summary, waitId }, [], NEXT.waiting);
}

async function rerun(gh: Gh, seen: CiStatus): Promise<CiAnswer> {
  const failed = seen.runs.filter(isFailed);
  if (failed.length === 0) throw new Error(`There is no failed run to rerun. ${reportOf(seen).summary}`);
  const done: number[] = [];
  const notes: string[] = [];
  const errors: unknown[] = [];
  for (const run of failed) {
    try {
      if (!run.finished) throw new Error("It is still going, and GitHub reruns jobs only after their run has ended.");
      await post(gh, `actions/runs/${run.id}/rerun-failed-jobs`);
      rerunsOf(gh.dock).set(run.id, { attempt: run.attempt, at: Date.now() });
      Object.assign(run, { state: "pending", detail: "rerun requested" });
      done.push(run.id);
    } catch (error) {
      errors.push(error);
      notes.push(`Run ${run.id}: ${messageOf(error)}`);
    }
  }
  if (done.length === 0) throw new Error(notes.join("\n"), { cause: errors[0] });
  const state = [...seen.runs, ...seen.checks].some((it) => it.state === "failed") ? "failed" : "pending";
  const report = reportOf({ ...seen, state, cause: state });
  const summary = `Rerunning the failed jobs of run ${done.join(", ")}.`;
  return answer({ ...report, summary, notes: [...report.notes, ...notes] }, [], NEXT.pending);
}

export async function effectsOf({ action, runId }: Request, cwd: string): Promise<Effects> {
  const says = `${SAYS[action]} ${runId ? `CI run ${runId}` : "this branch's CI"}.`;
  return { says, hosts: await possibleHosts(cwd), changes: action === "rerun" ? "service" : undefined };
}
