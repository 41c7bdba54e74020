import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * Limits how many lanes run at once. The waiting lane with the lowest number goes next, so a lane that left and came
 * back keeps its position.
 */
export class Pool {
  #free: number;
  #lastStart: Promise<void> = Promise.resolve();
  readonly #waiting: { number: number; admit(): void }[] = [];

  constructor(width: number) {
    this.#free = width;
  }

  async enter(number: number): Promise<void> {
    if (this.#free > 0) this.#free--;
    else {
      const at = this.#waiting.findLastIndex((other) => other.number < number) + 1;
      await new Promise<void>((admit) => this.#waiting.splice(at, 0, { number, admit }));
    }
    // Lanes that start in one turn of the event loop send nothing until the last of them is ready. Their answers then
    // arrive together, and so every later round waits in the same way.
    this.#lastStart = this.#lastStart.then(() => nextTurn());
    await this.#lastStart;
  }

  leave(): void {
    const next = this.#waiting.shift();
    if (next) next.admit();
    else this.#free++;
  }
}
