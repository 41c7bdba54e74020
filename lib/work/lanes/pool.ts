/** Places for lanes. Of those that wait, the lowest number gets the next one, so a lane that stepped out keeps its turn. */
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
