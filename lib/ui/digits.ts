// Picking a numbered row by typing its number.
import { decodeKittyPrintable } from "@earendil-works/pi-tui";

/** The keypad in application mode sends ESC O p for 0, up to ESC O y for 9. */
const KEYPAD = "pqrstuvwxy".split("").map((letter) => `\x1bO${letter}`);

export function digitOf(key: string): string | undefined {
  const text = KEYPAD.includes(key) ? String(KEYPAD.indexOf(key)) : (decodeKittyPrintable(key) ?? key);
  return /^\d$/.test(text) ? text : undefined;
}

/** Digits that follow each other make one number if the list is long enough for such numbers. */
export class TypedNumber {
  #digits = "";

  /** The number as typed so far. Any other key ends it, and gives nothing. */
  after(key: string, highest: number): number | undefined {
    const digit = digitOf(key);
    const goesOn = this.#digits.length < String(highest).length && Number(`${this.#digits}0`) <= highest;
    this.#digits = digit === undefined ? "" : (goesOn ? this.#digits : "") + digit;
    return digit === undefined ? undefined : Number(this.#digits);
  }
}
