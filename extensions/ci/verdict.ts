// Sums up what GitHub reports on a commit as one state, and says why it is not green.

import { listSome, oneLine } from "../../lib/base/text.ts";
import type { CiCause, CiCheck, CiState } from "../../lib/contracts/ci.ts";
import { isRequired, type Rules } from "./rules.ts";
import { type Check, failedJobs, isFailed, needsPerson, type Run } from "./runs.ts";
import type { Workflows } from "./workflows.ts";

export interface Facts {
  runs: Run[];
  checks: Check[];
  rules: Rules;
  /** The required checks that have not reported. */
  missing: string[];
  /** What the token may not read, in sentences. */
  unread: string[];
  /** Whether there are workflow files. */
  workflows: boolean;
  files: Workflows;
}

export interface Verdict {
  state: CiState | "unknown";
  cause?: CiCause;
  /** The end of the summary. */
  why: string;
  waitsForReady: boolean;
}

export const REQUIRED_FAILED = "a required job failed";

const names = (items: { name: string }[]): string => listSome([...new Set(items.map(({ name }) => name))], 3);

/**
 * A failed job with `continue-on-error` leaves its run green, and counts only if its check is required. While a run
 * goes on, only its workflow file can say that a failed job will fail it.
 */
export function judgeJobs(run: Run, rules: Rules, files: Workflows): Run {
  const failed = failedJobs(run);
  if (failed.length === 0 || isFailed(run)) return run;
  const certain = !run.finished && files.get(run.path)?.toleratesFailure === false;
  if (!certain && !failed.some((job) => isRequired(rules, job))) return run;
  return { ...run, state: "failed", detail: run.finished ? REQUIRED_FAILED : "still running" };
}

export function verdictOf(facts: Facts): Verdict {
  const { runs, checks, rules, missing, unread } = facts;
  const all = [...runs, ...checks];
  const having = (state: CiState): CiCheck[] => all.filter((it) => it.state === state);
  const held = heldForDrafts(facts);
  const waitsForReady = Boolean(rules.pull?.draft) && held.length > 0;
  const is = (state: Verdict["state"], cause: CiCause | undefined, why: string): Verdict => {
    return { state, cause, why, waitsForReady };
  };
  const notStarted = (cause: CiCause, why: string): Verdict => is("never_started", cause, why);
  if (all.some(isFailed)) return is("failed", "failed", `${names(having("failed"))}.`);
  if (all.some(needsPerson)) return notStarted("needs_person", askOf(all.filter(needsPerson)));
  if (having("pending").length > 0) return is("pending", "pending", `${names(having("pending"))}.`);
  if (unread.length > 0) return is("unknown", "unreadable", unread.join(" "));
  if (waitsForReady) return notStarted("draft", `${names(held)} will not run while the pull request is a draft.`);
  if (missing.length > 0) {
    const listed = names(missing.map((name) => ({ name: oneLine(name, 80) })));
    return notStarted("required_missing", `${oneLine(`${rules.base}`, 80)} requires ${listed}, which never reported.`);
  }
  if (held.length > 0) {
    return notStarted("skipped", `${names(held)} skips drafts, and has not run since. Push again to start it.`);
  }
  if (having("passed").length === 0) return notStarted(...whyNothingPassed(facts));
  const absent = absentTests(facts);
  if (absent.length === 0) return is("passed", undefined, `${names(having("passed"))}.`);
  const why = `only ${names(having("passed"))} ran, and not ${names(absent)}. A conflict with the base starts no run.`;
  return notStarted("no_run", why);
}

function askOf(waiting: CiCheck[]): string {
  const [acts, approvals] = [true, false].map((is) => waiting.filter((it) => (it.detail === "action_required") === is));
  const asks = [
    approvals?.length && `a maintainer must approve ${names(approvals)} on GitHub`,
    acts?.length && `${names(acts)} asks for an action at ${acts[0]?.url || "its page"}`,
  ];
  return `${asks.filter(Boolean).join("; ")}.`;
}

function whyNothingPassed({ runs, checks, workflows }: Facts): [CiCause, string] {
  if (runs.length + checks.length > 0) return ["skipped", "everything was skipped."];
  if (!workflows) return ["no_ci", "it has no workflows in .github/workflows, and no other service has reported."];
  const why =
    "it has workflows, but no run so far. They may need a pull request, filter out this push, or be disabled.";
  return ["no_run", why];
}

/** The workflows that have left out work because the pull request is, or was, a draft. */
function heldForDrafts({ runs, files, rules: { pull } }: Facts): { name: string }[] {
  if (!pull) return [];
  const skipping = runs.filter((run) => {
    if (!run.event.startsWith("pull_request")) return false;
    const skipsDrafts = files.get(run.path)?.skipsDrafts;
    if (run.detail === "skipped") return skipsDrafts ?? pull.draft;
    return pull.draft && skipsDrafts && run.jobs.some(({ detail }) => detail === "skipped");
  });
  const unstarted = [...files].filter(([path, it]) => it.startsWhenReady && !runs.some((run) => run.path === path));
  return [...skipping, ...(pull.draft ? unstarted.map(([, it]) => it) : [])];
}

/** Where no workflow ran on the branch's code, those that should have. A labeller runs on the base's code. */
function absentTests({ runs, files, rules }: Facts): { name: string }[] {
  if (!rules.pull || rules.required.length > 0) return [];
  if (runs.some(({ event, state }) => state === "passed" && (event === "push" || event === "pull_request"))) return [];
  return [...files.values()].filter(({ startsAlways }) => startsAlways);
}
