// Masks a program's output as it arrives, in memory of a fixed size.
import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import { cutBetweenWords, withMasks } from "../../base/secrets/found.ts";
import type { SecretGuard } from "./guard.ts";

/** A longer line is masked in pieces. */
const MAX_HELD_CHARS = 1 << 20;
const MAX_KEY_CHARS = 20_000;

export class MaskedStream {
  readonly #guard: SecretGuard;
  readonly #emit: (text: string) => void;
  readonly #decoder = new StringDecoder();
  #held = "";

  constructor(guard: SecretGuard, emit: (text: string) => void) {
    this.#guard = guard;
    this.#emit = emit;
  }

  /** Passes on whole lines. Those of a private key wait for its end. */
  write(chunk: Buffer): void {
    const text = this.#held + this.#decoder.write(chunk);
    const lines = text.slice(0, text.lastIndexOf("\n") + 1);
    const key = lines.lastIndexOf("-----BEGIN ");
    const isInKey = key >= 0 && lines.length - key < MAX_KEY_CHARS && !lines.includes("-----END ", key);
    let end = isInKey ? lines.lastIndexOf("\n", key) + 1 : lines.length;
    if (text.length - end > MAX_HELD_CHARS) end = cutBetweenWords(text, text.length - 1).length;
    this.#held = text.slice(end);
    this.#pass(text.slice(0, end));
  }

  end(): void {
    this.#pass(this.#held + this.#decoder.end());
  }

  /** A colour code may stand between a name and its value, so a piece that holds a secret loses its colours. */
  #pass(text: string): void {
    if (!text) return;
    const plain = stripVTControlCharacters(text);
    // Not `mask`, which remembers long texts.
    const found = this.#guard.find(plain);
    this.#emit(found.length === 0 ? text : withMasks(plain, found));
  }
}
