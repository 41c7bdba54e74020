// A stand-in for GitHub's API on a Unix socket, with its faults, for the real gh. gh sends every request there.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Reviews } from "./github-reviews.ts";
import { PACKAGE, sampleGit, writeFiles } from "./home.ts";

const REMOTE = "https://github.com/o/r.git";
/** Folders for PATH, which `scripts/setup.mjs --programs` fills. */
export const GH = { debian: join(PACKAGE, ".tools/gh-debian/bin"), current: join(PACKAGE, ".tools/gh/bin") };

/** A conclusion such as `failure`, or the status of what has not ended. */
type State = string;
const UNFINISHED = ["queued", "in_progress", "waiting", "pending"];

export interface Job {
  id: number;
  name: string;
  state: State;
  steps?: { name: string; state: State; started_at?: string; completed_at?: string }[];
  annotations?: { path: string; start_line: number; annotation_level: string; message: string }[];
  /** Its text, a maker of its chunks, or the status that GitHub gives in its place: 410 once it has expired. */
  log?: string | (() => Iterable<string | Buffer>) | number;
}

export interface Run {
  id: number;
  name: string;
  state: State;
  commit: string;
  branch: string;
  event?: string;
  attempt?: number;
  /** Its workflow file. Default: `.github/workflows/ci.yml`. */
  path?: string;
  /** While it is `waiting`, a timer holds it, and no reviewer. */
  timer?: boolean;
  jobs?: Job[];
}

export interface Check {
  name: string;
  state: State;
  commit: string;
  appId?: number;
}

/** The checks that a branch requires. In a ruleset, one may name the app that must report it. */
export interface Required {
  ruleset?: (string | { context: string; integration_id: number })[];
  protection?: string[];
}

export interface Pull {
  number: number;
  html_url: string;
  state: "open" | "closed";
  title: string;
  body: string;
  /** The branch, without its owner. */
  head: string;
  base: string;
  draft: boolean;
}

export interface Request {
  method: string;
  url: URL;
  body: string;
  headers: IncomingHttpHeaders;
  authorized: boolean;
  at: number;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** Sent as JSON. */
  body?: unknown;
  chunks?: Iterable<string | Buffer>;
  /** `drop` closes the connection after whatever `chunks` holds; `silent` never answers. */
  end?: "drop" | "silent";
}

export interface Fault extends Reply {
  /** Tested on `METHOD /path?query`. */
  match: RegExp;
  /** Default: every time. */
  times?: number;
  /** The request is carried out before the fault replaces its answer. */
  lands?: boolean;
}

/** The pattern is tested on `METHOD /path`, without `/repos/o/r`. Its groups follow the request. */
export type Route = [RegExp, (request: Request, ...groups: string[]) => Reply | undefined];

export interface GitHub {
  /** What points gh here. Add one of `GH` to PATH. */
  env: Record<string, string>;
  runs: Run[];
  pulls: Pull[];
  checks: Check[];
  statuses: Check[];
  /** Commits by branch, for pushes that left no tracking ref. */
  branches: Record<string, string>;
  /** By branch. */
  required: Record<string, Required>;
  faults: Fault[];
  routes: Route[];
  requests: Request[];
  /** There once it has a git remote: see origin.ts. */
  reviews?: Reviews;
  /** For state that follows something else, such as a git remote. */
  beforeAnswer?(request: Request): void;
  close(): void;
}

export async function startGitHub(): Promise<GitHub> {
  const folder = mkdtempSync(join(tmpdir(), "gh-"));
  const socket = join(folder, "socket");
  writeFiles(folder, { "config.yml": `version: "1"\nhttp_unix_socket: ${socket}\n` });
  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url ?? "", `https://${incoming.headers.host}`);
    const { method = "", headers } = incoming;
    const request = {
      method,
      url,
      headers,
      body: await text(incoming),
      authorized: !!headers.authorization,
      at: Date.now(),
    };
    github.requests.push(request);
    github.beforeAnswer?.(request);
    await send(response, answer(github, request)).catch(() => response.destroy());
  });
  const github: GitHub = {
    env: {
      GH_CONFIG_DIR: folder,
      XDG_CACHE_HOME: join(folder, "cache"),
      GH_TOKEN: "stand-in",
      GH_NO_UPDATE_NOTIFIER: "1",
      GH_TELEMETRY: "false",
    },
    ...{
      runs: [],
      pulls: [],
      checks: [],
      statuses: [],
      branches: {},
      required: {},
      faults: [],
      routes: [],
      requests: [],
    },
    close() {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  github.routes.push(...ciRoutes(github), ...ruleRoutes(github), ...pullRoutes(github));
  await once(server.listen(socket), "listening");
  return github;
}

/** Leaves a repository as `git push origin HEAD` would, and gives the commit. */
export function markPushed(cwd: string): string {
  if (!sampleGit(cwd, "remote")) sampleGit(cwd, "remote", "add", "origin", REMOTE);
  sampleGit(cwd, "update-ref", `refs/remotes/origin/${sampleGit(cwd, "branch", "--show-current")}`, "HEAD");
  return sampleGit(cwd, "rev-parse", "HEAD");
}

export function refusal(status: number, message: string): Reply {
  return { status, body: { message } };
}

function answer({ faults, routes }: GitHub, request: Request): Reply {
  const { method, url } = request;
  const fault = faults.find(({ match, times }) => times !== 0 && match.test(`${method} ${url.pathname}${url.search}`));
  if (fault?.times) fault.times--;
  if (fault && !fault.lands) return fault;
  const line = `${method} ${decodeURIComponent(url.pathname).replace(/^(\/api\/v3)?\/repos\/o\/r(?=\/|$)/, "")}`;
  const [pattern, handle] = routes.find(([it]) => it.test(line)) ?? [];
  const reply = pattern && handle?.(request, ...(line.match(pattern)?.slice(1) ?? []));
  return fault ?? reply ?? refusal(404, "Not Found");
}

async function send(response: ServerResponse, { status = 200, headers, body, chunks, end }: Reply): Promise<void> {
  if (end === "silent") return;
  if (end === "drop" && !chunks) return void response.destroy();
  response.writeHead(status, { "content-type": chunks ? "text/plain" : "application/json", ...headers });
  if (end === "drop") response.write([...(chunks ?? [])].join(""), () => response.destroy());
  else await pipeline(Readable.from(chunks ?? [JSON.stringify(body ?? {})]), response);
}

function paged({ url }: Request, items: unknown[], key?: string): Reply {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const part = items.slice((number - 1) * size, number * size);
  const next = new URL(url);
  next.searchParams.set("page", `${number + 1}`);
  const headers = number * size < items.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { headers, body: key ? { total_count: items.length, [key]: part } : part };
}

function progress<T extends { state: State }>({ state, ...rest }: T): object {
  const going = UNFINISHED.includes(state);
  return { ...rest, status: going ? state : "completed", conclusion: going ? null : state };
}

function ciRoutes(github: GitHub): Route[] {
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

function ruleRoutes(github: GitHub): Route[] {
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

/** As on GitHub, the reason for a 422 is only in `errors`. */
function invalid(error: object): Reply {
  return { status: 422, body: { message: "Validation Failed", errors: [{ resource: "PullRequest", ...error }] } };
}

function pullRoutes({ pulls }: GitHub): Route[] {
  const labelOf = (head: string): string => (head.includes(":") ? head : `o:${head}`);
  const pullJson = ({ head, base, ...rest }: Pull): object => {
    return { ...rest, head: { label: labelOf(head), ref: head.replace(/^.*:/, "") }, base: { ref: base } };
  };
  const tooLong = (body = ""): Reply | undefined => {
    const message = "body is too long (maximum is 65536 characters)";
    return body.length > 65_536 ? invalid({ code: "custom", field: "body", message }) : undefined;
  };
  const find: Route[1] = (request) => {
    const { head = "", base, state = "open" } = Object.fromEntries(request.url.searchParams);
    // A head without its owner filters nothing.
    const found = pulls
      .filter((it) => !head.includes(":") || head === labelOf(it.head))
      .filter((it) => (!base || base === it.base) && [it.state, "all"].includes(state));
    return paged(request, found.toReversed().map(pullJson));
  };
  const open: Route[1] = ({ body }) => {
    const { title, head, base, ...rest } = JSON.parse(body);
    const [field] = Object.entries({ title, head, base }).find(([, value]) => !value) ?? [];
    if (field) return invalid({ code: "missing_field", field });
    if (labelOf(head) === labelOf(base))
      return invalid({ code: "custom", message: `No commits between ${base} and ${base}` });
    if (pulls.some((it) => it.state === "open" && it.base === base && labelOf(it.head) === labelOf(head)))
      return invalid({ code: "custom", message: `A pull request already exists for ${labelOf(head)}.` });
    const number = pulls.length + 1;
    const html_url = `https://github.com/o/r/pull/${number}`;
    const pull = { draft: false, ...rest, title, base, head: head.replace(/^o:/, ""), number, html_url, state: "open" };
    if (!tooLong(pull.body)) pulls.push(pull);
    return tooLong(pull.body) ?? { status: 201, body: pullJson(pull) };
  };
  const edit: Route[1] = ({ body }, number) => {
    const pull = pulls.find((it) => it.number === Number(number));
    // Only GraphQL can end a draft.
    const { draft: _draft, ...changes } = JSON.parse(body);
    return pull && (tooLong(changes.body) ?? { body: pullJson(Object.assign(pull, changes)) });
  };
  return [
    [/^GET \/pulls$/, find],
    [/^POST \/pulls$/, open],
    [/^PATCH \/pulls\/(\d+)$/, edit],
  ];
}

/** Lines as the runner stores them. */
export function stamped(lines: string[], time = "2025-01-02T03:04:05"): string {
  return lines.map((line) => `${time}.1234567Z ${line}\n`).join("");
}
