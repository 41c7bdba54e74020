import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../lib/base/lazy.ts";
import { realPath, shortPath, toolPath, tryLstat } from "../../lib/base/paths.ts";
import { shellEnv } from "../../lib/host/bash.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { historyOf } from "../../lib/work/activity/history.ts";
import type { ShellCall } from "../../lib/work/gate/call.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { backgroundJobs, declareJobTool } from "./background.ts";
import { Job, type JobExit } from "./job.ts";
import { expireLogs } from "./logs.ts";
import { alreadyRunning, backgroundedResult, endingOf, finishedResult, jobEnded, progressResult } from "./results.ts";
import type { Details, Request } from "./schema.ts";

interface BashCall {
  id: string;
  request: Request;
  signal: AbortSignal | undefined;
  onUpdate: ((partial: AgentToolResult<Details>) => void) | undefined;
  ctx: ExtensionContext;
}

const WAIT_MS = { least: 250, usual: 10_000, most: 30_000 };
const MAX_TIMEOUT_SECONDS = 2_147_483;
const MAX_JOBS = 64;
const UPDATE_MS = 100;

export function shellCallOf({ command, working_dir }: BashCall["request"], cwd: string): ShellCall {
  return { command, cwd: toolPath(working_dir?.trim() || ".", cwd) };
}

export async function runBash(dock: Dock, call: BashCall): Promise<AgentToolResult<Details>> {
  const { command, title, timeout } = call.request;
  if (timeout !== undefined && !(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS)) {
    throw new Error(`timeout is ${timeout}. Give seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}, or leave it out.`);
  }
  const { cwd } = shellCallOf(call.request, call.ctx.cwd);
  if (!tryLstat(realPath(cwd))?.isDirectory()) {
    throw new Error(`${cwd} is not a folder. Give a working_dir that exists.`);
  }
  const limited = dock.settings.bash.explorationLimit > 0;
  const note = limited ? (await lazy(() => import("./exploration.ts"))).countExploration(dock, command) : undefined;
  if (call.signal?.aborted) throw new Error("Command aborted");

  const running = dock.service("bash-jobs", () => {
    historyOf(dock).renewLogs();
    // Another pi may be expiring the same files; the next conversation tries again.
    void dock.hold(expireLogs().catch(() => {}));
    return new Map<string, Job>();
  });
  const key = `${realPath(cwd)}\0${command.trim()}`;
  const twin = running.get(key);
  if (twin && !twin.isStopping) throw new Error(alreadyRunning(twin));
  if (running.size >= MAX_JOBS) throw new Error(`${MAX_JOBS} commands are running, which is the limit. Wait for one.`);
  const job = new Job(dock, {
    command,
    cwd,
    title,
    timeout,
    env: shellEnv(call.ctx),
    terms: gateOf(dock).termsOf(call.request),
  });
  running.set(key, job);
  const forget = (): void => void (running.get(key) === job && running.delete(key));
  job.ended.then(forget, forget);

  const ending = await waitInForeground(job, call);
  if (!ending) {
    sendToBackground(dock, job, call.request);
    const hasJobTool = declareJobTool(dock);
    await followErrors(dock, job);
    return backgroundedResult(job, hasJobTool, note);
  }
  const result = finishedResult(job, ending, note);
  job.output.log.close();
  return result;
}

/**
 * A codemode script cannot receive a later result, so its calls (ids such as `call/1`) wait for the command's end
 * unless they set a wait.
 */
function waitOf({ id, request: { yield_time_ms: asked } }: BashCall): number | undefined {
  if (asked === undefined) return /\/\d+$/.test(id) ? undefined : WAIT_MS.usual;
  return Math.min(WAIT_MS.most, Math.max(WAIT_MS.least, asked));
}

/** Shows live output and heeds Esc until the command ends. Gives nothing if the wait is over first. */
async function waitInForeground(job: Job, call: BashCall): Promise<JobExit | undefined> {
  const { signal, onUpdate } = call;
  const timers: { wait?: NodeJS.Timeout; update?: NodeJS.Timeout } = {};
  const abort = (): void => job.stop("aborted");
  signal?.addEventListener("abort", abort);
  onUpdate?.({ content: [], details: {} });
  job.onOutput = () => {
    timers.update ??= setTimeout(() => {
      timers.update = undefined;
      onUpdate?.(progressResult(job));
    }, UPDATE_MS);
  };
  const wait = waitOf(call);
  const waited = new Promise<undefined>((resolve) => {
    if (wait) timers.wait = setTimeout(() => job.isStopping || resolve(undefined), wait);
  });
  try {
    return await Promise.race([job.ended, waited]);
  } finally {
    job.onOutput = undefined;
    signal?.removeEventListener("abort", abort);
    clearTimeout(timers.wait);
    clearTimeout(timers.update);
  }
}

async function followErrors(dock: Dock, job: Job): Promise<void> {
  (await lazy(() => import("./watch-job.ts"))).followIfWatching(dock, job);
}

function sendToBackground(dock: Dock, job: Job, request: Request): void {
  const { command, cwd, timeout } = job.spec;
  const activity = activityOf(dock);
  job.output.startLog();
  backgroundJobs(dock).set(job.id, { title: job.title, job });
  const item = activity.add({
    kind: "job",
    source: "bash",
    id: job.id,
    title: job.title,
    detail: "",
    startedAt: job.startedAt,
    info: {
      Command: command,
      Folder: shortPath(cwd),
      Process: `${job.pid}`,
      Timeout: timeout ? `${timeout}s` : "none",
    },
    logs: { output: job.output.log.path },
    stop: (why) => job.stop(why ? `was stopped: ${why}` : "was stopped by the user"),
  });
  historyOf(dock).begin(item);
  void dock.hold(
    job.ended.then(async (ending) => {
      const result = jobEnded(job, ending);
      job.output.log.close();
      const outcome = { text: result.text, isError: ending.code !== 0 };
      const notes = await gateOf(dock).notesOn(request, outcome);
      result.text = [result.text, ...notes].join("\n");
      item.detail = ending.stopped ?? `exit code ${ending.code}`;
      backgroundJobs(dock).set(job.id, { title: job.title, ending: item.detail });
      item.ending = endingOf(ending);
      activity.finish(item, result);
    }),
  );
}
