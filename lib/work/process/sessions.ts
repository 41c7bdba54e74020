// The sessions that our commands lead, for as long as they have a process. The id of an empty one may be reused.
import type { Lifeline } from "./lifeline.ts";
import { type ProcessInfo, processes } from "./tree.mjs";

const SWEEP_MS = 1000;

export class Sessions {
  readonly #lifeline: Lifeline;
  readonly #running = new Set<number>();
  /** Those whose own group is empty, each with a process that was last seen in another of its groups. */
  readonly #left = new Map<number, ProcessInfo | undefined>();
  /** Those whose leader has exited, while their own group has a process. */
  readonly #leaderless = new Set<number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(lifeline: Lifeline) {
    this.#lifeline = lifeline;
  }

  add(leader: number): void {
    this.#left.delete(leader);
    this.#running.add(leader);
    this.#lifeline.add(leader);
  }

  has(leader: number): boolean {
    return this.#running.has(leader) || this.#left.has(leader);
  }

  all(): number[] {
    return [...this.#running, ...this.#left.keys()];
  }

  /** It does not read the process table, which would cost more than a short command. The next sweep does. */
  exited(leader: number): void {
    if (!this.#running.has(leader)) return;
    try {
      process.kill(-leader, 0);
      this.#leaderless.add(leader);
    } catch {
      this.#running.delete(leader);
      this.#leaderless.delete(leader);
      this.#lifeline.remove(leader);
      this.#left.set(leader, undefined);
    }
    this.#sweepLater();
  }

  /** Forgets the sessions that have no process. */
  sweep(): void {
    for (const leader of this.#leaderless) this.exited(leader);
    let table: ProcessInfo[] | undefined;
    for (const [leader, seen] of this.#left) {
      if (seen && processes(seen.pid).some((it) => it.start === seen.start && it.session === leader)) continue;
      table ??= processes();
      const isReused = table.some(({ pid }) => pid === leader);
      const member = isReused ? undefined : table.find(({ session }) => session === leader);
      if (member) {
        this.#left.set(leader, member);
        this.#lifeline.add(leader);
      } else {
        this.#left.delete(leader);
        this.#lifeline.remove(leader);
      }
    }
    if (this.#left.size > 0) this.#sweepLater();
  }

  #sweepLater(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.sweep();
    }, SWEEP_MS).unref();
  }
}
