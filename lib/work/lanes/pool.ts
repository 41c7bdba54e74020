/**
 * Limits how many lanes run at once. The waiting lane with the lowest number goes next, so a lane that left and came
 * back keeps its position.
 */
export class Pool {
  #free: number;
  readonly #waiting: { number: number; admit(): void }[] = [];

  constructor(width: number) {
    this.#free = width;
  }

  async enter(number: number): Promise<void> {
    if (this.#free > 0) {
      this.#free--;
      return;
    }
    const at = this.#waiting.findLastIndex((other) => other.number < number) + 1;
    await new Promise<void>((admit) => this.#waiting.splice(at, 0, { number, admit }));
  }

  leave(): void {
    const next = this.#waiting.shift();
    if (next) next.admit();
    else this.#free++;
  }
}
