// Starts processes on Windows, which has no process groups, signals or /bin/sh.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createLocalBashOperations } from "@earendil-works/pi-coding-agent";
import { toolPath } from "../../base/paths.ts";
import type { Dock } from "../../session/dock.ts";
import { drain } from "./drain.mjs";
import { endTrees } from "./tree.mjs";

interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
  signal?: AbortSignal;
  onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void;
}

interface Running {
  pid: number;
  exit: Promise<number>;
  stop(): Promise<void>;
}

/** The exit code of a command that was stopped, as after TERM. */
const STOPPED = 143;

/** The program ends with `signal`. Windows itself ends it with pi, since it is not detached. */
export async function startOnWindows({ program, args, cwd, env, input, signal, onOutput }: Launch): Promise<Running> {
  signal?.throwIfAborted();
  if (/\.(cmd|bat)$/i.test(program)) {
    throw new Error(`${program} is a batch file, which cannot be given arguments safely. Put its .exe on the PATH.`);
  }
  const child = spawn(program, args, { cwd, env, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) {
    const [error] = await once(child, "error");
    throw new Error(`Could not start ${program} in ${cwd}: ${error.code}. Check that both exist.`, { cause: error });
  }
  child.stdin.on("error", () => {}).end(input);
  for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (chunk) => onOutput(chunk, stream));
  const stop = async (): Promise<void> => {
    if (child.exitCode === null && !child.signalCode) await endTrees([pid]);
  };
  signal?.addEventListener("abort", stop);
  const exit = once(child, "exit").then(async ([code]) => {
    signal?.removeEventListener("abort", stop);
    await drain([child.stdout, child.stderr]);
    return code ?? STOPPED;
  });
  return { pid, exit, stop };
}

/** Runs a whole script as pi's own bash does: pi knows how each Windows shell must be handed one. It names no pid. */
export function startWindowsShell(
  dock: Dock,
  script: string,
  { cwd, env, signal, onOutput }: Omit<Launch, "program" | "args">,
): Running {
  const { shellPath } = dock.pi.getSettings();
  const stopper = new AbortController();
  const end = AbortSignal.any([stopper.signal, dock.closing, ...(signal ? [signal] : [])]);
  const exit = createLocalBashOperations({ shellPath: shellPath && toolPath(shellPath, cwd) })
    .exec(script, cwd, { env, signal: end, onData: (chunk) => onOutput(chunk, "stdout") })
    .then(
      ({ exitCode }) => exitCode ?? STOPPED,
      (error) => (end.aborted ? STOPPED : Promise.reject(error)),
    );
  const stop = async (): Promise<void> => {
    stopper.abort();
    await exit.catch(() => {});
  };
  return { pid: 0, exit, stop };
}
