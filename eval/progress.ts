import { truncateToWidth } from "@earendil-works/pi-tui";
import { compactNumber, duration, oneLine } from "../lib/base/text.ts";
import { dollars, type Spend, tokensOf } from "../lib/work/models/spend.ts";

export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

/** One line that is redrawn on a terminal, and a line a trial anywhere else. */
export class Progress {
  readonly #output: Output;
  readonly #state: () => { done: number; total: number; spend: Spend };
  readonly #startedAt = Date.now();
  readonly #timer: NodeJS.Timeout | undefined;
  #latest = "";

  constructor(output: Output, state: () => { done: number; total: number; spend: Spend }) {
    this.#output = output;
    this.#state = state;
    if (output.isTTY) this.#timer = setInterval(() => this.#draw(), 500);
  }

  started(name: string): void {
    this.#latest = name;
    if (this.#output.isTTY) this.#draw();
  }

  ended(name: string, error?: string): void {
    if (error) this.say(`${oneLine(name, 80)} failed: ${error}`);
    else if (!this.#output.isTTY) this.say(this.#line(name));
  }

  say(text: string): void {
    this.#output.write(`${this.#output.isTTY ? "\r\x1b[K" : ""}${oneLine(text, 1000)}\n`);
  }

  close(): void {
    clearInterval(this.#timer);
    if (this.#output.isTTY) this.#output.write("\r\x1b[K");
  }

  #draw(): void {
    const line = truncateToWidth(this.#line(this.#latest), (this.#output.columns || 80) - 1, "…");
    this.#output.write(`\r\x1b[K${line}`);
  }

  #line(name: string): string {
    const { done, total, spend } = this.#state();
    const used = `${compactNumber(tokensOf(spend))} tokens · ${dollars(spend.cost)}`;
    return `${done}/${total} · ${used} · ${duration(Date.now() - this.#startedAt)} · ${oneLine(name, 80)}`;
  }
}
