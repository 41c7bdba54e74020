// One command from start to end, whether or not a call still waits for it.

import { randomBytes } from "node:crypto";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Terms } from "../../lib/work/gate/rule.ts";
import { startShell } from "../../lib/work/process/shell.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { logPath } from "./logs.ts";
import { Output } from "./output.ts";

export interface JobSpec {
  command: string;
  cwd: string;
  title?: string;
  timeout?: number;
  env: NodeJS.ProcessEnv;
  terms: Terms[];
}

export interface JobExit {
  code: number;
  /** Why we ended it, as the rest of the sentence "Command …". */
  stopped?: string;
  ms: number;
}

export class Job {
  readonly id = `job-${randomBytes(3).toString("hex")}`;
  readonly spec: JobSpec;
  readonly output = new Output(logPath(this.id));
  readonly startedAt = Date.now();
  /** Rejects if the shell could not be started. */
  readonly ended: Promise<JobExit>;
  pid: number | undefined;
  onOutput: (() => void) | undefined;
  readonly #dock: Dock;
  #title: string | undefined;
  readonly #stopper = new AbortController();

  constructor(dock: Dock, spec: JobSpec) {
    this.spec = spec;
    this.#dock = dock;
    this.ended = this.#run(dock);
  }

  /** It is made on first use, because most commands end before they are listed. */
  get title(): string {
    this.#title ??= oneLine(secretGuard(this.#dock).mask(this.spec.title?.trim() || this.spec.command), 80);
    return this.#title;
  }

  get isStopping(): boolean {
    return this.#stopper.signal.aborted;
  }

  /** Ends the whole process tree. The first reason given is the one reported. */
  stop(why: string): void {
    this.#stopper.abort(why);
  }

  async #run(dock: Dock): Promise<JobExit> {
    const { command, cwd, env, terms, timeout } = this.spec;
    const { signal } = this.#stopper;
    const shell = await startShell(dock, command, {
      cwd,
      env,
      terms,
      signal,
      onTakeBack: (bytes) => this.output.takeBack(bytes),
      onOutput: (text) => {
        this.output.add(text);
        this.onOutput?.();
      },
    }).catch((error) => {
      // It was stopped while the sandbox was being prepared.
      if (!signal.aborted) throw error;
    });
    if (!shell) return { code: 130, stopped: signal.reason, ms: Date.now() - this.startedAt };
    this.pid = shell.pid;
    const timer = timeout && setTimeout(() => this.stop(`timed out after ${timeout} seconds`), timeout * 1000);
    const code = await shell.exit;
    clearTimeout(timer);
    return { code, stopped: signal.reason ?? shell.overLimit, ms: Date.now() - this.startedAt };
  }
}
