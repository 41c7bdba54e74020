// Fetches the runs and checks of a commit, and sums them up as one state.

import { count, listSome, oneLine } from "../../lib/base/text.ts";
import type { CiCheck, CiReport, CiState } from "../../lib/contracts/ci.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import { commitRuns, oneRun, otherChecks, type Run } from "./runs.ts";
import { findPushedCommit, hasWorkflows, type Target } from "./target.ts";

/** A branch or commit, as `currentRef` gives it, or a run's id. */
export type Subject = string | number;

export interface CiStatus extends Target {
  /** The state of `commit`, even if there are later local commits. */
  state: CiState;
  runs: Run[];
  checks: CiCheck[];
  notes: string[];
  workflows: boolean;
}

export async function fetchStatus(gh: Gh, subject: Subject): Promise<CiStatus> {
  const empty = { runs: [], checks: [], notes: [], workflows: true, unpushed: 0 };
  if (typeof subject === "number") {
    const run = await oneRun(gh, subject);
    return { ...empty, state: run.state, runs: [run], commit: run.commit, branch: run.branch };
  }
  const target = await findPushedCommit(gh, subject);
  // A detached commit can be on GitHub with no branch here that holds it, as a pull request's is.
  const commit = target.commit ?? (target.branch ? undefined : subject);
  const runs = commit ? await commitRuns(gh, commit, target.branch) : [];
  if (!commit || (!target.commit && runs.length === 0)) return { ...empty, ...target, state: "not_pushed" };
  const notes: string[] = [];
  const checks = await otherChecks(gh, commit, notes);
  const workflows = runs.length > 0 || (await hasWorkflows(gh.cwd, commit));
  if (runs.length === 0 && checks.length > 0 && workflows) notes.push("No workflow has run for this commit.");
  return { ...target, commit, state: overallState([...runs, ...checks]), runs, checks, notes, workflows };
}

function overallState(all: CiCheck[]): CiState {
  const any = (state: CiState): boolean => all.some((it) => it.state === state);
  if (any("failed")) return "failed";
  if (any("pending")) return "pending";
  return any("passed") && !all.some(({ detail }) => detail === "needs approval") ? "passed" : "never_started";
}

export function describeTarget({ commit, branch }: Target): string {
  return [commit?.slice(0, 7), branch && oneLine(branch, 80)].filter(Boolean).join(" on ");
}

function summarise(seen: CiStatus): string {
  const all = [...seen.runs, ...seen.checks];
  const names = (state: CiState): string[] => all.filter((it) => it.state === state).map(({ name }) => name);
  const place = describeTarget(seen);
  switch (seen.state) {
    case "not_pushed":
      return `Not pushed: ${place || "this commit"} is not on GitHub, so CI has not seen it. Push it first.`;
    case "passed":
      return `CI passed for ${place}: ${listSome(names("passed"), 3)}.`;
    case "failed":
      return `CI failed for ${place}: ${listSome(names("failed"), 3)}.`;
    case "pending":
      return `CI is pending for ${place}: ${listSome(names("pending"), 3)}.`;
    case "never_started":
      return `CI never started for ${place}: ${whyNotStarted(seen, all)}`;
  }
}

function whyNotStarted({ workflows }: CiStatus, all: CiCheck[]): string {
  if (all.some(({ detail }) => detail === "needs approval")) return "a maintainer must approve the run on GitHub.";
  if (all.length > 0) return "everything was skipped.";
  if (!workflows) return "it has no workflows in .github/workflows, and no other service has reported.";
  return "it has workflows, but no run so far. They may need a pull request, filter out this push, or be disabled.";
}

/** A pass for an older commit must not read as a pass for the local one. */
export function reportOf(seen: CiStatus, earlier: Run[] = []): CiReport {
  const { commit, branch, checks, notes, unpushed } = seen;
  const runs = [...seen.runs, ...earlier].map(({ id, name, state, detail, url, commit }) => {
    return { id, name, state, detail, url, commit };
  });
  const ahead = unpushed > 0 ? `Not pushed: ${count(unpushed, "local commit")}. For the last push, ` : "";
  const state = ahead ? "not_pushed" : seen.state;
  return { state, summary: ahead + summarise(seen), commit, branch, runs, checks, failures: [], notes };
}
