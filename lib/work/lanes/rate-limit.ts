// A provider's request to come back later, which holds for all the session's lanes on that provider.
import type { ProviderResponse } from "@earendil-works/pi-ai";
import { retryAfterMs } from "../../base/http.ts";
import { duration } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";

/** Both limits count from the provider's last answer. */
const MAX_WAIT_MS = 10 * 60_000;
const MAX_WAITS = 10;
/** The wait when the provider asks for zero, or names a date that has passed. */
const MIN_WAIT_MS = 100;
const BUSY = [429, 503, 529];

/** How long a response asks us to wait, if it does. */
export function waitAskedBy({ status, headers }: ProviderResponse): number | undefined {
  if (!BUSY.includes(status)) return undefined;
  const ms = retryAfterMs({ get: (name) => headers[name] });
  return ms === undefined ? undefined : Math.max(ms, MIN_WAIT_MS);
}

export class RateLimit {
  #until = 0;
  #waits = 0;
  #waitedMs = 0;

  /** How long no request may go out. */
  get leftMs(): number {
    return Math.max(0, this.#until - performance.now());
  }

  /** Starts or extends the wait. Where that would pass a limit it does not, and gives the reason. */
  refused(ms: number): string | undefined {
    // Requests that were under way together are refused together, which is one wait.
    if (this.leftMs === 0) this.#waits++;
    const waitedMs = this.#waitedMs + Math.max(0, ms - this.leftMs);
    if (waitedMs <= MAX_WAIT_MS && this.#waits <= MAX_WAITS) {
      this.#waitedMs = waitedMs;
      this.#until = Math.max(this.#until, performance.now() + ms);
      return undefined;
    }
    this.answered();
    if (waitedMs <= MAX_WAIT_MS) return `still refused after ${MAX_WAITS} waits in a row`;
    return `asked for a wait of ${duration(waitedMs)}, and lanes wait at most ${duration(MAX_WAIT_MS)}`;
  }

  answered(): void {
    this.#waits = 0;
    this.#waitedMs = 0;
  }
}

export function rateLimitOf(dock: Dock, provider: string): RateLimit {
  return dock.service(`rate-limit:${provider}`, () => new RateLimit());
}
