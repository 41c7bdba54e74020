// A screen's text for a reader that cannot take anything back.
import type { Change, Screen } from "./screen.mjs";

const SHOW_MS = 500;

/** Holds back what may still be redrawn. Finished lines wait only briefly, unless the program redraws lines. */
export class SettledText {
  readonly #screen: Screen;
  readonly #pass: (bytes: Buffer) => void;
  #held: Buffer = Buffer.alloc(0);
  #timer: NodeJS.Timeout | undefined;

  constructor(screen: Screen, pass: (bytes: Buffer) => void) {
    this.#screen = screen;
    this.#pass = pass;
  }

  add({ back, bytes }: Change): void {
    this.#held = Buffer.concat([this.#held.subarray(0, this.#held.length - back), bytes]);
    this.#passAllBut(this.#screen.open);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (!this.#screen.redrawsLines) this.#screen.settleLines();
      this.#passAllBut(this.#screen.open);
    }, SHOW_MS);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#passAllBut(0);
  }

  #passAllBut(open: number): void {
    const settled = this.#held.subarray(0, Math.max(0, this.#held.length - open));
    this.#held = this.#held.subarray(settled.length);
    if (settled.length > 0) this.#pass(settled);
  }
}
