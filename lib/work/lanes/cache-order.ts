// A provider's cache entry can be read only once the response that writes it has begun. So of the lanes that share an
// entry one goes first, and the others wait for it.
import { PausableTimer } from "./timer.ts";

/** The longest that other lanes wait for the first lane's response to begin. */
const MAX_WAIT_MS = 30_000;
/**
 * How long a cache entry lives at Anthropic, which is the shortest of any provider. After that it has to be written
 * again.
 */
const ENTRY_LIFE_MS = 5 * 60_000;

/** What one lane tells those that share its entry. */
export interface CacheTurn {
  /** A response has begun or failed, or the lane has ended. */
  release(): void;
  /** The first lane's limit on how long the others wait. */
  timer?: PausableTimer;
}

interface Entry {
  /** Pending until the first lane releases the others. */
  writing?: Promise<void>;
  usedAt: number;
}

export class CacheOrder {
  readonly #entries = new Map<string, Entry>();

  /** Gives the lane its turn, or what it must wait for before it asks again. */
  ask(key: string): CacheTurn | { wait: Promise<void> } {
    const known = this.#entries.get(key);
    if (known?.writing) return { wait: known.writing };
    if (known && Date.now() - known.usedAt < ENTRY_LIFE_MS) {
      return { release: () => Object.assign(known, { usedAt: Date.now() }) };
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    const entry: Entry = { writing: promise, usedAt: 0 };
    this.#entries.set(key, entry);
    const release = (): void => {
      timer.pause();
      entry.writing = undefined;
      entry.usedAt = Date.now();
      resolve();
    };
    const timer = new PausableTimer(MAX_WAIT_MS, release);
    return { release, timer };
  }
}
