// The only long-lived `spawn`. What it starts has its own process group and ends with the conversation at the latest.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { onWindows } from "../../host/windows.ts";
import type { Dock } from "../../session/dock.ts";
import { drain, MAX_DRAIN_MS } from "./drain.mjs";
import { Lifeline } from "./lifeline.ts";
import { endTrees } from "./tree.mjs";
import { startOnWindows } from "./windows.ts";

export type StreamName = "stdout" | "stderr";

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** Written to stdin, which is then closed. Without it there is no stdin. */
  input?: string;
  /** For a lane's command: the real path of the lane's worktree, which is its project. */
  laneRoot?: string;
  /** Ties the process to a call. Without it the process lives as long as the conversation. */
  signal?: AbortSignal;
  onOutput(chunk: Buffer, stream: StreamName): void;
}

export interface Running {
  pid: number;
  /** The exit code, or 128 plus the signal, once the process has exited and its output has arrived. */
  exit: Promise<number>;
  /** Ends the whole tree: TERM, then KILL. */
  stop(): Promise<void>;
}

const STILL_PRINTING = `\n[The command has exited. Something that it started was still printing ${MAX_DRAIN_MS / 1000} s later, and the rest is not shown.]\n`;
const SWEEP_MS = 1000;
/** The longest single argument that Linux accepts. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

export class Supervisor {
  readonly #dock: Dock;
  readonly #lifeline = new Lifeline();
  /** Groups that still have a process, also when their leader has exited. */
  readonly #groups = new Set<number>();
  /** A group is ended once: a second round of signals would cut short the time that the first one gave it. */
  readonly #endings = new Map<number, Promise<unknown>>();
  #sweep: NodeJS.Timeout | undefined;

  constructor(dock: Dock) {
    this.#dock = dock;
    dock.closing.addEventListener("abort", () => {
      this.#forgetEmptyGroups();
      void dock.hold(this.#end([...this.#groups]).then(() => this.#lifeline.close()));
    });
  }

  async start({ program, args, cwd, env, input, signal, onOutput }: Launch): Promise<Running> {
    this.#dock.closing.throwIfAborted();
    if (onWindows()) {
      const end = AbortSignal.any([this.#dock.closing, ...(signal ? [signal] : [])]);
      return startOnWindows({ program, args, cwd, env, input, signal: end, onOutput });
    }
    signal?.throwIfAborted();
    if (process.platform === "linux" && args.some((arg) => Buffer.byteLength(arg) > MAX_ARGUMENT_BYTES)) {
      throw new Error("The command is over the system's limit of 128 KB. Write it to a file, and run that.");
    }
    const stdin = input === undefined ? "ignore" : "pipe";
    this.#lifeline.open();
    const child = spawn(program, args, { cwd, env, detached: true, stdio: [stdin, "pipe", "pipe"] });
    const { pid } = child;
    if (pid === undefined) {
      const [error] = await once(child, "error");
      throw new Error(`Could not start ${program} in ${cwd}: ${error.code}. Check that both exist.`, { cause: error });
    }
    this.#groups.add(pid);
    this.#lifeline.add(pid);
    child.stdin?.on("error", () => {}).end(input);

    let stopping: Promise<void> | undefined;
    const stop = (): Promise<void> => {
      stopping ??= this.#groups.has(pid) ? this.#end([pid]) : Promise.resolve();
      return stopping;
    };
    signal?.addEventListener("abort", stop);
    const exit = collect(child, onOutput, () => !this.#endings.has(pid) && !stopping).then(async (code) => {
      signal?.removeEventListener("abort", stop);
      await stopping;
      this.#forgetEmptyGroups();
      return code;
    });
    return { pid, exit, stop };
  }

  owns(group: number): boolean {
    return this.#groups.has(group);
  }

  async #end(groups: number[]): Promise<void> {
    const fresh = groups.filter((group) => !this.#endings.has(group));
    if (fresh.length > 0) {
      const ending = endTrees(fresh);
      for (const group of fresh) this.#endings.set(group, ending);
    }
    await Promise.all(groups.map((group) => this.#endings.get(group)));
    for (const group of fresh) this.#endings.delete(group);
    this.#forgetEmptyGroups();
  }

  /** The id of an empty group may be reused, so it must not stay on our lists. */
  #forgetEmptyGroups(): void {
    for (const group of this.#groups) {
      try {
        process.kill(-group, 0);
      } catch {
        this.#groups.delete(group);
        this.#lifeline.remove(group);
      }
    }
    clearTimeout(this.#sweep);
    if (this.#groups.size > 0) this.#sweep = setTimeout(() => this.#forgetEmptyGroups(), SWEEP_MS).unref();
  }
}

/** Passes output on until the process has exited and its pipes are drained. What comes later is read and dropped. */
async function collect(child: ChildProcess, onOutput: Launch["onOutput"], isWanted: () => boolean): Promise<number> {
  let open = true;
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.on("data", (chunk: Buffer) => open && onOutput(chunk, stream));
  }
  const [code, signal] = await once(child, "exit");
  const pipes = [child.stdout, child.stderr].filter((pipe) => pipe !== null);
  if ((await drain(pipes, isWanted)) === "flowing") onOutput(Buffer.from(STILL_PRINTING), "stderr");
  open = false;
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}

export function supervisorOf(dock: Dock): Supervisor {
  return dock.service("supervisor", () => new Supervisor(dock));
}
