import { digest } from "./digest.ts";

const MAX_REPEATS = 3;

export const REPEATING = "the same calls kept being repeated with the same results";

/**
 * Notices a lane that goes round in a circle of any length. A call or result that is new, such as an edit, starts the
 * count again, so running a test after each edit is no repeat.
 */
export class LoopDetector {
  readonly #seen = new Set<string>();
  readonly #sinceNews = new Map<string, number>();

  /** Takes one turn's calls, each with its result, and gives whether the lane is now repeating itself. */
  add(calls: unknown[]): boolean {
    const keys = [...new Set(calls.map(digest))];
    if (keys.some((key) => !this.#seen.has(key))) {
      for (const key of keys) this.#seen.add(key);
      this.#sinceNews.clear();
      return false;
    }
    for (const key of keys) this.#sinceNews.set(key, (this.#sinceNews.get(key) ?? 0) + 1);
    return keys.some((key) => (this.#sinceNews.get(key) ?? 0) >= MAX_REPEATS);
  }
}
