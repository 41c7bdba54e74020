// Where secrets lie in a text, and the text without them.

/**
 * `certain`: a value that this computer holds, a provider's token or a private key.
 * `likely`: it has a secret's place and looks real, but tests and manuals are full of those.
 * `possible`: enough to mask it, and not enough to hold a commit back.
 */
export type Certainty = "certain" | "likely" | "possible";

export interface Found {
  start: number;
  end: number;
  certainty: Certainty;
  /** What it is, for the user: "a private key", "the value of STRIPE_KEY". */
  what: string;
}

export const MASK = "[masked secret]";

/** The places in order, with those that overlap joined. */
export function joinedRanges(found: readonly Found[]): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  for (const { start, end } of found.toSorted((a, b) => a.start - b.start)) {
    const last = ranges.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else ranges.push([start, end]);
  }
  return ranges;
}

/** No secret that is found spans a line break, so every line keeps its number. */
export function withMasks(text: string, found: readonly Found[]): string {
  let [masked, from] = ["", 0];
  for (const [start, end] of joinedRanges(found)) {
    masked += text.slice(from, start) + MASK;
    from = end;
  }
  return masked + text.slice(from);
}

/** Longer than nearly every token. */
const MAX_WORD_CHARS = 4000;

/** The start of a text that must be cut before it can be masked. It ends between words, so that it holds no half of a secret. */
export function cutBetweenWords(text: string, max: number): string {
  if (text.length <= max) return text;
  for (let end = max; end > Math.max(0, max - MAX_WORD_CHARS); end--)
    if (/[\s"'`,;<>]/.test(text.charAt(end))) return text.slice(0, end);
  return text.slice(0, max).toWellFormed();
}
