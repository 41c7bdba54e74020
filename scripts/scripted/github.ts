// A stand-in for GitHub's API on a Unix socket, with its faults, for the real gh. gh sends every request there.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { ciRoutes, ruleRoutes } from "./github-ci.ts";
import { type Reply, type Request, type Route, refusal } from "./github-http.ts";
import { pullRoutes } from "./github-pulls.ts";
import type { Reviews } from "./github-reviews.ts";
import { PACKAGE, sampleGit, writeFiles } from "./home.ts";

export { refusal };

const REMOTE = "https://github.com/o/r.git";
/** Folders for PATH, which `scripts/setup.mjs --programs` fills. */
export const GH = { debian: join(PACKAGE, ".tools/gh-debian/bin"), current: join(PACKAGE, ".tools/gh/bin") };

/** A conclusion such as `failure`, or the status of what has not ended. */
type State = string;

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

export interface Fault extends Reply {
  /** Tested on `METHOD /path?query`. */
  match: RegExp;
  /** Default: every time. */
  times?: number;
  /** The request is carried out before the fault replaces its answer. */
  lands?: boolean;
}

export interface GitHub {
  /** What points gh here. Add one of `GH` to PATH. */
  env: Record<string, string>;
  runs: Run[];
  pulls: Pull[];
  issues: Record<number, { title: string; body: string }>;
  /** The token of a fork's or Dependabot's run in Actions. */
  readOnly?: boolean;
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
      issues: {},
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

function answer({ faults, routes, readOnly }: GitHub, request: Request): Reply {
  const { method, url } = request;
  const fault = faults.find(({ match, times }) => times !== 0 && match.test(`${method} ${url.pathname}${url.search}`));
  if (fault?.times) fault.times--;
  if (fault && !fault.lands) return fault;
  const writes = url.pathname.endsWith("/graphql") ? /"query":"mutation/.test(request.body) : method !== "GET";
  if (readOnly && writes) return refusal(403, "Resource not accessible by integration");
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

/** Lines as the runner stores them. */
export function stamped(lines: string[], time = "2025-01-02T03:04:05"): string {
  return lines.map((line) => `${time}.1234567Z ${line}\n`).join("");
}
