// Repeats a request to an outside service, with growing pauses and one deadline for all attempts.
import { setTimeout as sleep } from "node:timers/promises";

const ATTEMPTS = 3;
const FIRST_PAUSE_MS = 300;
/** An attempt with less time than this is not begun: its timeout would hide the answer that we already have. */
const SHORTEST_ATTEMPT_MS = 300;

export interface RetryLimits {
  /** For all attempts and pauses together. */
  timeoutMs: number;
  attempts?: number;
  /** Cancels the attempt or the pause that is under way. */
  signal?: AbortSignal;
}

export interface Attempt<T> {
  outcome: T;
  /** Whether another attempt is safe and may go better. */
  retry: boolean;
  /** The pause that the service asked for. */
  retryAfterMs?: number;
}

/** Gives the last attempt's outcome. The signal that `attempt` gets aborts on a cancel and at the deadline. */
export async function withRetries<T>(
  { timeoutMs, attempts = ATTEMPTS, signal }: RetryLimits,
  attempt: (signal: AbortSignal) => Promise<Attempt<T>>,
): Promise<T> {
  const ends = Date.now() + timeoutMs;
  const deadline = AbortSignal.timeout(timeoutMs);
  const either = signal ? AbortSignal.any([signal, deadline]) : deadline;
  for (let made = 1; ; made++) {
    const { outcome, retry, retryAfterMs } = await attempt(either);
    const pause = retryAfterMs ?? FIRST_PAUSE_MS * 2 ** (made - 1);
    const hasTime = !deadline.aborted && Date.now() + pause + SHORTEST_ATTEMPT_MS < ends;
    if (!retry || made >= attempts || !hasTime) return outcome;
    await sleep(pause, undefined, { signal });
  }
}
