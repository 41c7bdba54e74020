// The stand-in GitHub's runs, checks and branch rules.
import type { GitHub, Job, Run } from "./github.ts";
import { paged, type Reply, type Request, type Route, refusal } from "./github-http.ts";

const UNFINISHED = ["queued", "in_progress", "waiting", "pending"];

function progress<T extends { state: string }>({ state, ...rest }: T): object {
  const going = UNFINISHED.includes(state);
  return { ...rest, status: going ? state : "completed", conclusion: going ? null : state };
}

export function ciRoutes(github: GitHub): Route[] {
  const page = (run: Run): string => `https://github.com/o/r/actions/runs/${run.id}`;
  const workflowOf = ({ name }: Run): number => github.runs.findIndex((it) => it.name === name) + 1;
  const runJson = (run: Run): object => {
    const { id, name, state, commit: head_sha, branch: head_branch, event = "push", attempt: run_attempt = 1 } = run;
    const workflow = { workflow_id: workflowOf(run), path: run.path ?? ".github/workflows/ci.yml" };
    return progress({ id, name, state, head_sha, head_branch, event, run_attempt, ...workflow, html_url: page(run) });
  };
  const jobsJson = (run: Run): object[] =>
    (run.jobs ?? []).map(({ id, name, state, steps = [] }) => {
      const app = { id: 15368, slug: "github-actions" };
      return progress({ id, name, state, steps: steps.map(progress), html_url: `${page(run)}/job/${id}`, app });
    });
  const ofRun =
    (use: (run: Run, request: Request) => Reply): Route[1] =>
    (request, id) => {
      const run = github.runs.find((it) => it.id === Number(id));
      return run && use(run, request);
    };
  const ofJob =
    (use: (job: Job, request: Request) => Reply): Route[1] =>
    (request, id) => {
      const job = github.runs.flatMap((run) => run.jobs ?? []).find((it) => it.id === Number(id));
      return job && use(job, request);
    };
  const on = <T extends { commit: string }>(items: T[], sha?: string): T[] => items.filter((it) => it.commit === sha);
  const runs: Route[1] = (request, workflow) => {
    const fits = (name: string, value: string): boolean => (request.url.searchParams.get(name) ?? value) === value;
    const found = github.runs
      .filter((it) => fits("head_sha", it.commit) && fits("branch", it.branch))
      .filter((it) => fits("status", it.state) || (!UNFINISHED.includes(it.state) && fits("status", "completed")))
      .filter((it) => !workflow || workflowOf(it) === Number(workflow));
    return paged(request, found.sort((a, b) => b.id - a.id).map(runJson), "workflow_runs");
  };
  const rerun = ofRun((run) => {
    if (UNFINISHED.includes(run.state)) return refusal(403, "This workflow is already running");
    const unpassed = [run, ...(run.jobs ?? [])].filter(({ state }) => state !== "success");
    if (unpassed.length === 0) return refusal(403, "This workflow run cannot be retried");
    for (const it of [run, ...unpassed]) it.state = "queued";
    run.attempt = (run.attempt ?? 1) + 1;
    return { status: 201 };
  });
  const logAddress = ofJob(({ id, state, log = 404 }) => {
    if (typeof log === "number" || UNFINISHED.includes(state)) return refusal(Number(log) || 404, "No log");
    return { status: 302, headers: { location: `https://logs.invalid/blob/${id}?sig=signature` } };
  });
  const checks: Route[1] = (request, sha) => {
    const others = on(github.checks, sha).map(({ name, state, appId = 1 }) =>
      progress({ name, state, app: { id: appId, slug: "other" }, html_url: "https://checks.invalid/1" }),
    );
    return paged(request, [...on(github.runs, sha).flatMap(jobsJson), ...others], "check_runs");
  };
  const statuses: Route[1] = (request, sha) => {
    const all = on(github.statuses, sha).map(({ name, state }) => ({ context: name, state, target_url: null }));
    return paged(request, all, "statuses");
  };
  const tip: Route[1] = (_request, name = "") => {
    const sha = github.branches[name];
    return sha ? { body: { object: { sha } } } : undefined;
  };
  const deployments = ofRun(({ state, timer }) => ({
    body: state === "waiting" ? [{ wait_timer: timer ? 5 : 0, reviewers: timer ? [] : [{ type: "User" }] }] : [],
  }));
  return [
    [/^GET \/actions\/runs$/, runs],
    [/^GET \/actions\/workflows\/(\d+)\/runs$/, runs],
    [/^GET \/actions\/runs\/(\d+)\/pending_deployments$/, deployments],
    [/^GET \/actions\/runs\/(\d+)$/, ofRun((run) => ({ body: runJson(run) }))],
    [/^GET \/actions\/runs\/(\d+)\/jobs$/, ofRun((run, request) => paged(request, jobsJson(run), "jobs"))],
    [/^POST \/actions\/runs\/(\d+)\/rerun-failed-jobs$/, rerun],
    [/^GET \/actions\/jobs\/(\d+)\/logs$/, logAddress],
    [/^GET \/blob\/(\d+)$/, ofJob(({ log }) => ({ chunks: typeof log === "function" ? log() : [`${log}`] }))],
    [/^GET \/check-runs\/(\d+)\/annotations$/, ofJob((job, request) => paged(request, job.annotations ?? []))],
    [/^GET \/commits\/(\w+)\/check-runs$/, checks],
    [/^GET \/commits\/(\w+)\/status$/, statuses],
    [/^GET \/git\/ref\/heads\/(.+)$/, tip],
  ];
}

export function ruleRoutes(github: GitHub): Route[] {
  const rulesets: Route[1] = (request, branch = "") => {
    const checks = github.required[branch]?.ruleset?.map((it) => (typeof it === "string" ? { context: it } : it));
    const rule = { type: "required_status_checks", parameters: { required_status_checks: checks } };
    return paged(request, checks ? [{ type: "deletion" }, rule] : []);
  };
  const protection: Route[1] = (_request, name = "") => {
    const contexts = github.required[name]?.protection ?? [];
    const enabled = contexts.length > 0;
    const checks = contexts.map((context) => ({ context, app_id: null }));
    const required_status_checks = { enforcement_level: enabled ? "non_admins" : "off", contexts, checks };
    return { body: { name, protected: enabled, protection: { enabled, required_status_checks } } };
  };
  return [
    [/^GET $/, () => ({ body: { name: "r", owner: { login: "o" } } })],
    [/^GET \/rules\/branches\/(.+)$/, rulesets],
    // Only an admin may read this one.
    [/^GET \/branches\/.+\/protection$/, () => undefined],
    [/^GET \/branches\/(.+)$/, protection],
  ];
}
