/** A timeout that does not count the time for which it is paused. It starts at once. */
export class PausableTimer {
  readonly #fire: () => void;
  #left: number;
  #resumedAt = 0;
  #timeout: NodeJS.Timeout | undefined;

  constructor(ms: number, fire: () => void) {
    this.#left = ms;
    this.#fire = fire;
    this.resume();
  }

  pause(): void {
    if (!this.#timeout) return;
    clearTimeout(this.#timeout);
    this.#timeout = undefined;
    this.#left -= performance.now() - this.#resumedAt;
  }

  resume(): void {
    if (this.#timeout) return;
    this.#resumedAt = performance.now();
    this.#timeout = setTimeout(this.#fire, Math.max(0, this.#left));
  }
}
