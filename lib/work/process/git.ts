// Starts one git process and collects its output. Call lib/work/git/git.ts instead: it decides on the sandbox.
import { spawn } from "node:child_process";
import { formatSize } from "@earendil-works/pi-coding-agent";

export interface GitCommand {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** It then has no terminal, and is stopped as a group: the sandbox's program passes no signal on. */
  confined?: boolean;
}

export interface StartOptions {
  input?: string | Buffer;
  signal?: AbortSignal;
  /** Stops git after this much output, and gives that as a success. */
  firstBytes?: number;
  /** `latin1` keeps every byte of the output, as a byte string (lib/base/byte-string.ts). */
  encoding?: "utf8" | "latin1";
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** Set when pi is started from a git hook; they would point every call at that repository. */
export const UNSET_REPO_ENV = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

const MAX_OUTPUT = 128 << 20;
const MAX_ERROR_CHARS = 1 << 20;
const TIMEOUT_MINUTES = 10;

export function startGit(cwd: string, command: GitCommand, options: StartOptions = {}): Promise<GitResult> {
  const { program, args, env, confined } = command;
  const { input, signal, firstBytes, encoding } = options;
  const limit = firstBytes ?? MAX_OUTPUT;
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(new Error("Stopped.", { cause: signal.reason }));
    const child = spawn(program, args, { env, detached: confined });
    const chunks: Buffer[] = [];
    let [bytes, stderr] = [0, ""];
    let failure: Error | undefined;
    const stop = (error?: Error): void => {
      failure ??= error;
      child.stdout.destroy();
      child.stderr.destroy();
      if (!confined) child.kill();
      else if (child.pid && child.exitCode === null && !child.signalCode) process.kill(-child.pid);
    };
    const abort = (): void => stop(new Error("Stopped.", { cause: signal?.reason }));
    const late = (): void => stop(new Error(`git did not finish in ${cwd} within ${TIMEOUT_MINUTES} minutes.`));
    const timer = setTimeout(late, TIMEOUT_MINUTES * 60_000);
    signal?.addEventListener("abort", abort);
    child.on("error", (cause: NodeJS.ErrnoException) => {
      const missing = cause.code === "ENOENT" && "git is not installed. Install it and put it on PATH.";
      failure = new Error(missing || `git did not start in ${cwd}: ${cause.message}`, { cause });
    });
    child.on("close", (code, killedBy) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      const status = bytes > limit ? 0 : code;
      if (failure || status === null) return reject(failure ?? new Error(`git was ended by ${killedBy} in ${cwd}.`));
      resolve({ code: status, stdout: Buffer.concat(chunks, Math.min(bytes, limit)).toString(encoding), stderr });
    });
    child.stdout.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= limit) return;
      if (firstBytes) stop();
      else stop(new Error(`git printed over ${formatSize(limit)} in ${cwd}. Ignore or commit the bulk first.`));
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      if (stderr.length < MAX_ERROR_CHARS) stderr += text;
    });
    child.stdin.on("error", () => {}).end(input);
  });
}
