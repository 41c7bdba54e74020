// Fetches all that the verdict on a commit rests on, and makes the report of it.

import { count, listSome, oneLine } from "../../lib/base/text.ts";
import type { CiCheck, CiReport } from "../../lib/contracts/ci.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import { countedRuns } from "./counted.ts";
import { type Rules, readRules, satisfies } from "./rules.ts";
import { addDetails, commitChecks, commitRuns, failedJobs, needsPerson, oneRun, type Run } from "./runs.ts";
import { findPushedCommit, type Target } from "./target.ts";
import { type Facts, judgeJobs, type Verdict, verdictOf } from "./verdict.ts";
import { hasWorkflows, readWorkflows } from "./workflows.ts";

/** A branch or commit, as `currentRef` gives it, or a run's id. */
export type Subject = string | number;

/** Its verdict is about `commit`, even if there are later local commits. */
export type CiStatus = Target & Facts & Verdict;

const NO_RULES: Rules = { required: [], notes: [] };
const NO_FACTS: Facts = {
  ...{ runs: [], checks: [], missing: [], unread: [] },
  ...{ rules: NO_RULES, workflows: true, files: new Map() },
};

const LEADS: Record<CiStatus["state"], string> = {
  passed: "CI passed",
  failed: "CI failed",
  pending: "CI is pending",
  never_started: "CI never started",
  unknown: "CI's result is unknown",
  not_pushed: "Not pushed",
};

/** With `last`, what seldom changes is not read again while the same commit is pending. */
export async function fetchStatus(gh: Gh, subject: Subject, last?: CiStatus): Promise<CiStatus> {
  const background = async (target: Target, commit: string): Promise<Pick<Facts, "rules" | "files">> => {
    if (last?.state === "pending" && last.commit === commit) return last;
    const rules = await readRules(gh, target);
    return { rules, files: await readWorkflows(gh.cwd, commit, rules.base) };
  };
  if (typeof subject === "number") {
    const run = await oneRun(gh, subject);
    const target = { commit: run.commit, branch: run.branch, unpushed: 0 };
    const { rules, files } = await background(target, run.commit);
    const facts = { ...NO_FACTS, runs: [judgeJobs(run, rules, files)] };
    // What the pull request lacks is not about this one run.
    return { ...target, ...facts, ...verdictOf(facts), rules, files };
  }
  const target = await findPushedCommit(gh, subject);
  // A detached commit can be on GitHub with no branch here that holds it, as a pull request's is.
  const commit = target.commit ?? (target.branch ? undefined : subject);
  const all = commit ? await commitRuns(gh, commit, target.branch) : [];
  if (!commit || (!target.commit && all.length === 0))
    return { ...NO_FACTS, ...target, state: "not_pushed", cause: "not_pushed", why: "", waitsForReady: false };
  const { jobs, others: checks, unread } = await commitChecks(gh, commit);
  // One at a time, as GitHub asks of its clients.
  for (const run of all) await addDetails(gh, run, jobs);
  const { rules, files } = await background(target, commit);
  const runs = (await countedRuns(gh, all)).map((run) => judgeJobs(run, rules, files));
  // GitHub takes a pass from any run of the commit, also one for another branch.
  const passes = [...(jobs?.values() ?? [])].flat().filter(({ state }) => state === "passed");
  const reported = [...runs.flatMap((run) => run.jobs), ...checks, ...passes];
  const absent = unread.length > 0 ? [] : rules.required.filter((it) => !reported.some((by) => satisfies(by, it)));
  const missing = [...new Set(absent.map(({ name }) => name))];
  const workflows = runs.length > 0 || (await hasWorkflows(gh.cwd, commit));
  const facts = { runs, checks, rules, missing, unread, workflows, files };
  return { ...target, commit, ...facts, ...verdictOf(facts) };
}

export function describeTarget({ commit, branch }: Target): string {
  return [commit?.slice(0, 7), branch && oneLine(branch, 80)].filter(Boolean).join(" on ");
}

function summarise(seen: CiStatus): string {
  const { state, cause, why } = seen;
  const place = describeTarget(seen);
  if (state === "not_pushed")
    return `${LEADS[state]}: ${place || "this commit"} is not on GitHub, so CI has not seen it. Push it first.`;
  if (cause === "needs_person") return `CI needs a person for ${place}: ${why}`;
  const partly = state === "never_started" && [...seen.runs, ...seen.checks].some((it) => it.state === "passed");
  return `${partly ? "CI is not green" : LEADS[state]} for ${place}: ${why}`;
}

function notesOf({ runs, checks, rules, unread, workflows, state }: CiStatus): string[] {
  const tolerated = runs.flatMap((run) => (run.state === "passed" ? failedJobs(run) : [])).map(({ name }) => name);
  const noRun = runs.length === 0 && checks.length > 0 && workflows;
  return [
    ...(state === "unknown" ? [] : unread),
    ...rules.notes,
    ...(noRun ? ["No workflow has run for this commit."] : []),
    ...(tolerated.length > 0 ? [`Failed, but allowed to and not required: ${listSome(tolerated, 3)}.`] : []),
  ];
}

const shown = ({ name, state, detail, url }: CiCheck): CiCheck => ({ name, state, detail, url });

/** A pass for an older commit must not read as a pass for the local one. */
export function reportOf(seen: CiStatus, earlier: Run[] = []): CiReport {
  const { commit, branch, unpushed, waitsForReady, missing } = seen;
  const ahead = unpushed > 0 ? `Not pushed: ${count(unpushed, "local commit")}. For the last push, ` : "";
  return {
    state: ahead ? "not_pushed" : seen.state,
    cause: ahead ? "not_pushed" : seen.cause,
    summary: ahead + summarise(seen),
    commit,
    branch,
    runs: [...seen.runs, ...earlier].map((run) => ({ ...shown(run), id: run.id, commit: run.commit })),
    checks: seen.checks.map(shown),
    missing: missing.map((name) => oneLine(name, 80)),
    waitsForReady,
    needsPerson: [...seen.runs, ...seen.checks].filter(needsPerson).map(shown),
    failures: [],
    notes: notesOf(seen),
  };
}
