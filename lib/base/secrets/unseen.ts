// Colour codes, and the NULs of UTF-16 that was read as UTF-8, may stand before a secret or inside it.
import type { Found } from "./found.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: These characters are what it looks for.
const UNSEEN = /\x1b\[[\d;]{0,40}[mK]|\0(?=[^\0]\0)|(?<=\0[^\0])\0/g;

export function withoutUnseen(text: string): string {
  return text.includes("\0") || text.includes("\x1b") ? text.replace(UNSEEN, "") : text;
}

/** Searches the text as a reader sees it, and gives the places in the text as it is. */
export function findAsSeen(text: string, find: (text: string) => Found[]): Found[] {
  const seen = withoutUnseen(text);
  const found = find(seen);
  if (seen.length === text.length || found.length === 0) return found;
  const offsets = new Uint32Array(seen.length);
  let [at, from] = [0, 0];
  for (const { index, 0: unseen } of text.matchAll(UNSEEN)) {
    while (from < index) offsets[at++] = from++;
    from += unseen.length;
  }
  while (from < text.length) offsets[at++] = from++;
  return found.map((it) => ({ ...it, start: offsets[it.start] ?? 0, end: (offsets[it.end - 1] ?? 0) + 1 }));
}
