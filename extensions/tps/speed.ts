// The figures of one streamed answer. Times are in milliseconds, on any steady clock.
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { compactNumber } from "../../lib/base/text.ts";

/** Footer forms, the longest first. */
export type Forms = [string, ...string[]];

type Content = AssistantMessage["content"];

const BYTES_A_TOKEN = 4;
/** The time constant of the moving average: two thirds of a change in speed show after this long. */
const SMOOTHING_MS = 1000;
/** An answer that arrives faster than this was held back somewhere, so its arrival says nothing of the model. */
const BURST_MS = 100;

export class Speed {
  readonly #sentAt: number;
  #firstAt: number | undefined;
  #sample = { at: 0, tokens: 0 };
  #rate: number | undefined;

  constructor(sentAt: number) {
    this.#sentAt = sentAt;
  }

  get streaming(): boolean {
    return this.#firstAt !== undefined;
  }

  /** Takes the answer so far. The first sample marks the first token; later ones give an estimate. */
  sample(content: Content, now: number): Forms | undefined {
    const before = this.#sample;
    this.#sample = { at: now, tokens: estimate(content) };
    this.#firstAt ??= now;
    if (now === this.#firstAt) return undefined;
    const ms = now - before.at;
    const latest = (Math.max(0, this.#sample.tokens - before.tokens) * 1000) / ms;
    this.#rate = latest + ((this.#rate ?? latest) - latest) * Math.exp(-ms / SMOOTHING_MS);
    return [`~${rounded(this.#rate)} tok/s`];
  }

  /** Nothing if no token came. Without the provider's count, as after Esc, the figures are marked as estimates. */
  end({ content, usage }: AssistantMessage, now: number): Forms | undefined {
    const { output, reasoning = 0 } = usage;
    const thought = content.some((part) => part.type === "thinking" && part.thinking !== "");
    const tokens = output > 0 ? output : Math.ceil(estimate(content));
    if (tokens === 0) return undefined;
    const firstAt = this.#firstAt ?? now;
    // Thinking that was counted but not streamed took place before the first token that we saw.
    const wholeRequest = now - firstAt < BURST_MS || (reasoning > 0 && !thought);
    const ms = Math.max(1, now - (wholeRequest ? this.#sentAt : firstAt));
    const about = output > 0 ? "" : "~";
    const rate = about + rounded((tokens * 1000) / ms);
    const wait = `${((firstAt - this.#sentAt) / 1000).toFixed(2)}s`;
    return [`${rate} tok/s, ${about}${compactNumber(tokens)} tokens, first after ${wait}`, `${rate} tok/s`];
  }
}

function estimate(content: Content): number {
  const texts = content.map((part) => {
    if (part.type === "toolCall") return JSON.stringify(part.arguments);
    return part.type === "text" ? part.text : part.thinking;
  });
  return Buffer.byteLength(texts.join("")) / BYTES_A_TOKEN;
}

function rounded(rate: number): string {
  return rate < 10 ? rate.toFixed(1) : compactNumber(Math.round(rate));
}
