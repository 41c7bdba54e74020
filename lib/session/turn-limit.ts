// The state of `--max-turns`, for whatever would continue a run by itself.
import type { Dock } from "./dock.ts";

export class TurnLimit {
  /** Infinite without the flag. */
  max = Number.POSITIVE_INFINITY;
  /** The model's answers since the user's last prompt. */
  used = 0;
  /** Whether the limit has held something back since then. */
  stopped = false;
  /** Set by the max-turns feature, to tell the user. */
  onStop: () => void = () => {};

  get spent(): boolean {
    return this.used >= this.max;
  }

  /**
   * Call it only when another turn is wanted. The first refusal tells the user, and with no UI it also fails the
   * process.
   */
  mayContinue(): boolean {
    if (!this.spent) return true;
    if (!this.stopped) {
      this.stopped = true;
      this.onStop();
    }
    return false;
  }

  /** Resets the count. A prompt resets it automatically; a command that starts or resumes work must call this. */
  restart(): void {
    this.used = 0;
    this.stopped = false;
  }
}

export function turnLimitOf(dock: Dock): TurnLimit {
  return dock.service("turn-limit", () => new TurnLimit());
}
