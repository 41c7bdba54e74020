// Whether a failure is the branch's own: it may fail on the base too, or look flaky.

import type { CiCause, CiFailure, CiReport } from "../../lib/contracts/ci.ts";
import { apiPath, page } from "../../lib/domain/github/api.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import { commitChecks, hasFailed, isFailed, type Job, jobsOf, type RawRun, type Run } from "./runs.ts";
import { tipOnGitHub } from "./target.ts";

const BASE_RUNS = 20;
/** Faults of the runner, the network or a registry. A test's own timeout or refused connection is not among them. */
const FLAKY =
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN)\b|socket hang up|connection reset by peer|TLS handshake timeout|i\/o timeout|temporary failure in name resolution|could not resolve host|\b(429 Too Many Requests|502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)\b|toomanyrequests|lost communication with the server|runner has received a shutdown signal|was not acquired by runner|failed to download action/i;

/** The jobs of the workflow's last run on the base that passed or failed. None if there is no such run. */
export async function jobsOnBase(gh: Gh, run: Run, base: string): Promise<Job[]> {
  const path = apiPath`actions/workflows/${run.workflowId}/runs?branch=${base}&status=completed&per_page=${BASE_RUNS}`;
  const { items } = await page<RawRun>(gh, path, "workflow_runs");
  // A fork's pull request may come from a branch with the base's name.
  const own = items.filter(({ event }) => !event.startsWith("pull_request"));
  const last = own.find((it) => hasFailed(it) || it.conclusion === "success");
  return last ? jobsOf(gh, last.id) : [];
}

/** A job that fails at another step than on the base has a fault of its own. */
export function failsOnBase(job: Job, onBase: Job[]): boolean | undefined {
  const twin = onBase.find(({ name, conclusion }) => name === job.name && conclusion !== "skipped");
  const stepOf = ({ steps }: Job): string | undefined => steps?.find(hasFailed)?.name;
  return twin && hasFailed(twin) && stepOf(twin) === stepOf(job);
}

/** Other services' checks on the base's tip, by name: whether each has failed. */
export async function checksOnBase(gh: Gh, base: string): Promise<Map<string, boolean>> {
  const tip = await tipOnGitHub(gh, base);
  const checks = tip ? (await commitChecks(gh, tip)).others : [];
  return new Map(checks.filter(({ state }) => state !== "pending").map((it) => [it.name, isFailed(it)]));
}

/** A failure that has come back on a rerun does not look flaky. `runs` are all those of the commit. */
export function looksFlaky(run: Run, job: Job, { excerpt, annotations }: CiFailure, runs: Run[]): boolean {
  if (run.attempt > 1) return false;
  const siblings = runs.filter(({ workflowId, commit }) => workflowId === run.workflowId && commit === run.commit);
  const passedElsewhere = siblings.some(({ jobs }) =>
    jobs.some((it) => it.context === job.name && it.state === "passed"),
  );
  return passedElsewhere || FLAKY.test([excerpt, ...annotations].join("\n"));
}

/** It is `failed` unless every failure is accounted for. */
export function causeOf({ checks, failures }: CiReport, failed: Run[]): CiCause {
  const own = failures.filter((it) => !it.failsOnBase);
  const unexplained =
    failed.some(({ id }) => !failures.some(({ runId }) => runId === id)) ||
    checks.some((it) => isFailed(it) && !it.failsOnBase) ||
    own.some((it) => !it.looksFlaky);
  if (unexplained) return "failed";
  return own.length > 0 ? "flaky" : "fails_on_base";
}
