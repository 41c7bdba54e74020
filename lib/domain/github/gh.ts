// Runs the user's own `gh`: a deadline, a size limit, and retries that never repeat a write.

import { formatSize } from "@earendil-works/pi-coding-agent";
import { retryAfterMs } from "../../base/http.ts";
import { withRetries } from "../../base/retry.ts";
import { duration } from "../../base/text.ts";
import { findProgram, searchPath } from "../../host/programs.ts";
import type { Dock } from "../../session/dock.ts";
import { supervisorOf } from "../../work/process/supervisor.ts";
import { diagnose, type GhError, ghError, reasonsIn } from "./faults.ts";

/** What GitHub asks for when a rate limit names no time. */
const RATE_PAUSE_MS = 60_000;
const MAX_STDERR = 8000;
const ENV = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  LC_ALL: "C",
  // These would put colours or traces into what we parse, or point gh's git at another repository.
  ...Object.fromEntries(
    ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG", "GIT_DIR", "GIT_WORK_TREE"].map((it) => [it, undefined]),
  ),
};

export interface Gh {
  dock: Dock;
  /** A folder of the repository. */
  cwd: string;
  signal?: AbortSignal;
  /** For `gh api`, which alone does not take the host from the remote. */
  host?: string;
  /** Default: the one that gh finds among the remotes. */
  repo?: { owner: string; name: string };
}

export interface GhCall {
  args: string[];
  input?: string;
  /** It changes something, so it is sent again only after a rate limit, which says that it was not carried out. */
  writes?: boolean;
  /** For all attempts together. Default: 30. */
  seconds?: number;
  /** Default: 20 MB. */
  maxBytes?: number;
  /** Called before each attempt. The function that it returns receives the output, and `stdout` stays empty. */
  sink?: () => (chunk: Buffer) => void;
}

export interface GhReply {
  stdout: string;
  /** Empty unless the call was `gh api --include`. */
  headers: Headers;
}

/** Gives the output of a gh that succeeded. Anything else throws: see `faultOf`. */
export async function runGh(gh: Gh, call: GhCall): Promise<GhReply> {
  const program = await findProgram("gh");
  if (!program) throw ghError("no-gh");
  const timeoutMs = (call.seconds ?? 30) * 1000;
  const cancelled = AbortSignal.any([gh.dock.closing, ...(gh.signal ? [gh.signal] : [])]);
  const last = await withRetries<GhReply | GhError>({ timeoutMs, signal: cancelled }, async (signal) => {
    const outcome = await runOnce({ ...gh, signal }, program, call);
    cancelled.throwIfAborted();
    if (!("fault" in outcome)) return { outcome, retry: false };
    const error = signal.aborted ? ghError("unreachable", `no answer within ${duration(timeoutMs)}`) : outcome;
    if (error.fault === "unreachable" && call.writes)
      throw Object.assign(ghError("unconfirmed", error.detail), { cause: error });
    const retry = error.fault === "unreachable" || error.fault === "rate-limit";
    return { outcome: error, retry, retryAfterMs: error.retryAfterMs };
  });
  if ("fault" in last) throw last;
  return last;
}

async function runOnce({ dock, cwd, signal }: Gh, program: string, call: GhCall): Promise<GhReply | GhError> {
  const { args, input, maxBytes = 20 << 20 } = call;
  const kept: Buffer[] = [];
  const take = call.sink?.() ?? ((chunk: Buffer): unknown => kept.push(chunk));
  const head = new ResponseHead(args[0] === "api" && args.includes("--include"));
  const broken = new AbortController();
  let [stderr, size] = ["", 0];
  const running = await supervisorOf(dock).start({
    program,
    args,
    cwd,
    input,
    env: { ...process.env, ...ENV, PATH: searchPath() },
    signal: AbortSignal.any([broken.signal, ...(signal ? [signal] : [])]),
    onOutput(chunk, stream) {
      if (stream === "stderr") stderr = (stderr + chunk).slice(0, MAX_STDERR);
      else if (!broken.signal.aborted) {
        try {
          size += chunk.length;
          if (size > maxBytes) throw new Error(`GitHub sent more than the limit of ${formatSize(maxBytes)}.`);
          take(head.strip(chunk));
        } catch (error) {
          broken.abort(error);
        }
      }
    },
  });
  const code = await running.exit;
  broken.signal.throwIfAborted();
  const stdout = Buffer.concat(kept).toString();
  // gh takes "not modified" for a failure.
  if (code === 0 || head.status === 304) return { stdout, headers: head.headers };
  const asked = pauseAskedIn(head.headers);
  const fault = head.status === 403 && asked !== undefined ? "rate-limit" : diagnose(code, stderr, head.status);
  // For these gh's own advice would only repeat ours.
  const said = fault === "no-remote" || (fault === "no-login" && !head.status) ? "" : stderr;
  const reasons = reasonsIn(stdout).filter((it) => !stderr.includes(it));
  return ghError(
    fault,
    [said.trim(), ...reasons].join("; "),
    asked ?? (fault === "rate-limit" ? RATE_PAUSE_MS : undefined),
  );
}

function pauseAskedIn(headers: Headers): number | undefined {
  const reset = headers.get("x-ratelimit-remaining") === "0" && Number(headers.get("x-ratelimit-reset"));
  return retryAfterMs(headers) ?? (reset ? Math.max(reset * 1000 - Date.now(), 0) : undefined);
}

/** The status line and headers that `gh api --include` prints before the body. */
class ResponseHead {
  readonly headers = new Headers();
  status: number | undefined;
  #pending: Buffer | undefined;

  constructor(expected: boolean) {
    if (expected) this.#pending = Buffer.alloc(0);
  }

  /** Gives the part of a chunk that is body. */
  strip(chunk: Buffer): Buffer {
    if (!this.#pending) return chunk;
    const all = Buffer.concat([this.#pending, chunk]);
    const end = all.indexOf("\n\r\n");
    this.#pending = end < 0 ? all : undefined;
    if (end < 0) return Buffer.alloc(0);
    const text = all.toString("latin1", 0, end);
    this.status = Number(text.split(" ")[1]);
    for (const [, name = "", value = ""] of text.matchAll(/^([\w-]+): (.*)/gm)) this.headers.append(name, value);
    return all.subarray(end + 3);
  }
}
