// The only long-lived `spawn`. What it starts has its own process group and ends with the conversation at the latest.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { onWindows } from "../../host/windows.ts";
import type { Dock } from "../../session/dock.ts";
import { drain, MAX_DRAIN_MS } from "./drain.mjs";
import { Lifeline } from "./lifeline.ts";
import { withMark } from "./marks.mjs";
import { Pipes, withOneStream } from "./pipes.mjs";
import { Sessions } from "./sessions.ts";
import { endTrees, type Root } from "./tree.mjs";
import { EDITOR_ENDED, endWaitingEditors } from "./unattended.ts";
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
  /** Both streams arrive as stdout, in the order of their writing. */
  oneStream?: boolean;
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
const PIPES_AT_ONCE = 32;
/** The longest single argument that Linux accepts. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

export class Supervisor {
  readonly #dock: Dock;
  readonly #lifeline = new Lifeline();
  readonly #sessions = new Sessions(this.#lifeline);
  /** Each command's mark starts with it. */
  readonly #mark = `m${randomBytes(8).toString("hex")}-`;
  #marks = 0;
  readonly #pipes = new Pipes(() => this.#nextMark(), PIPES_AT_ONCE);
  /** A tree is ended once: a second round of signals would cut short the time that the first one gave it. */
  readonly #endings = new Map<Root, Promise<unknown>>();
  /** Stops that are asked for together, as at a lane's end, share their reading of the process table. */
  #batch: { roots: Root[]; ended: Promise<void> } | undefined;

  constructor(dock: Dock) {
    this.#dock = dock;
    dock.closing.addEventListener("abort", () => void dock.hold(this.#close()));
  }

  async start({ program, args, cwd, env, input, signal, oneStream, onOutput }: Launch): Promise<Running> {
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
    if (this.#marks === 0) this.#lifeline.add(this.#mark);
    const pipe = oneStream ? this.#pipes.take() : undefined;
    const mark = pipe?.mark ?? this.#nextMark();
    const [file, words] = oneStream && !pipe ? withOneStream(program, args) : [program, args];
    let child: ChildProcess;
    try {
      child = spawn(file, words, {
        cwd,
        env: withMark(env ?? process.env, mark),
        detached: true,
        stdio: pipe?.stdio(stdin) ?? [stdin, "pipe", "pipe"],
      });
    } finally {
      pipe?.release();
      pipe?.output.resume();
    }
    const { pid } = child;
    if (pid === undefined) {
      const [error] = await once(child, "error");
      throw new Error(`Could not start ${program} in ${cwd}: ${error.code}. Check that both exist.`, { cause: error });
    }
    this.#sessions.add(pid);
    child.stdin?.on("error", () => {}).end(input);

    let stopping: Promise<void> | undefined;
    const stop = (): Promise<void> => {
      stopping ??= this.#endSoon([pid, mark]);
      return stopping;
    };
    signal?.addEventListener("abort", stop);
    const streams = { stdout: pipe?.output ?? child.stdout, stderr: child.stderr };
    const unwatch = pipe && endWaitingEditors(pipe);
    const exit = collect(child, streams, onOutput, () => !this.#endings.has(pid) && !stopping).then(async (code) => {
      if (unwatch?.().hasEnded) onOutput(Buffer.from(EDITOR_ENDED), "stdout");
      signal?.removeEventListener("abort", stop);
      await stopping;
      this.#sessions.exited(pid);
      return code;
    });
    return { pid, exit, stop };
  }

  owns(group: number): boolean {
    return this.#sessions.has(group);
  }

  #nextMark(): string {
    return `${this.#mark}${++this.#marks}.`;
  }

  async #close(): Promise<void> {
    this.#pipes.close();
    if (this.#marks > 0) {
      // The conversation's mark would reach the trees that are being ended, so it waits for them.
      if (this.#batch || this.#endings.size > 0) {
        await Promise.all([this.#batch?.ended, ...this.#endings.values(), this.#end(this.#sessions.all())]);
      }
      await this.#end([...this.#sessions.all(), this.#mark]);
    }
    this.#lifeline.remove(this.#mark);
    this.#lifeline.close();
  }

  #endSoon(roots: Root[]): Promise<void> {
    this.#batch ??= {
      roots: [],
      ended: Promise.resolve().then(() => {
        const asked = this.#batch?.roots ?? [];
        this.#batch = undefined;
        return this.#end(asked);
      }),
    };
    this.#batch.roots.push(...roots);
    return this.#batch.ended;
  }

  async #end(roots: Root[]): Promise<void> {
    const everything = this.#endings.get(this.#mark);
    if (everything) return void (await everything);
    this.#sessions.sweep();
    const fresh = roots.filter((it) => !this.#endings.has(it) && (typeof it === "string" || this.#sessions.has(it)));
    if (fresh.length > 0) {
      const ending = endTrees(fresh);
      for (const root of fresh) this.#endings.set(root, ending);
    }
    await Promise.all(roots.map((root) => this.#endings.get(root)));
    for (const root of fresh) this.#endings.delete(root);
    for (const root of fresh) if (typeof root === "number") this.#sessions.exited(root);
  }
}

/** Passes output on until the process has exited and its pipes are drained. What comes later is read and dropped. */
async function collect(
  child: ChildProcess,
  streams: Record<StreamName, Readable | null>,
  onOutput: Launch["onOutput"],
  isWanted: () => boolean,
): Promise<number> {
  let open = true;
  for (const stream of ["stdout", "stderr"] as const) {
    streams[stream]?.on("data", (chunk: Buffer) => open && onOutput(chunk, stream));
  }
  const [code, signal] = await once(child, "exit");
  const pipes = Object.values(streams).filter((pipe) => !!pipe);
  if ((await drain(pipes, isWanted)) === "flowing") onOutput(Buffer.from(STILL_PRINTING), "stderr");
  open = false;
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}

export function supervisorOf(dock: Dock): Supervisor {
  return dock.service("supervisor", () => new Supervisor(dock));
}
