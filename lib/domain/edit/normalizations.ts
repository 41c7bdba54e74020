// Normalizations for inexact matching. Each rewrites both the file and oldText, and can map an offset back to the
// original.

export interface Normalization {
  /** The difference that it ignores, as it is named to the model. */
  name: string;
  pattern: RegExp;
  rewrite: (found: string) => string;
  /** A quick way to know that it would change nothing. */
  skips?: (text: string) => boolean;
}

const CHARACTER = /[^\n][\p{M}\u1160-\u11ff\uff9e\uff9f]{1,30}|\P{ASCII}/gu;

function asciiPunctuation(text: string): string {
  return text
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ");
}

/** One spelling for all the characters that some normalization treats as equal. It is for comparing only. */
export function loosest(text: string): string {
  return asciiPunctuation(text.normalize("NFKD"));
}

export const LINE_ENDINGS: Normalization = { name: "line endings", pattern: /\r\n?/g, rewrite: () => "\n" };

/** In order. Each applies on top of those before it. */
export const NORMALIZATIONS: Normalization[] = [
  LINE_ENDINGS,
  // The lookbehind keeps a long run of spaces from being scanned once per space.
  { name: "trailing spaces", pattern: /(?<![^\S\n])[^\S\n]+(?=\n)/g, rewrite: () => "" },
  {
    name: "Unicode normal form",
    pattern: CHARACTER,
    rewrite: (found) => found.normalize("NFC"),
    skips: (text) => text.normalize("NFC") === text,
  },
  {
    name: "typographic quotes, dashes and spaces",
    pattern: /[\u00a0\u2000-\u200a\u2010-\u2015\u2018-\u201f\u202f\u205f\u2212\u3000]/g,
    rewrite: asciiPunctuation,
  },
  {
    name: "Unicode compatibility forms",
    pattern: CHARACTER,
    rewrite: (found) => asciiPunctuation(found.normalize("NFKC")),
    skips: (text) => text.normalize("NFKC") === text,
  },
];

export function tabsAs(width: number): Normalization {
  return { name: "tabs for spaces", pattern: /\t/g, rewrite: () => " ".repeat(width) };
}

/** pi's `read` shows bytes that are not UTF-8 as U+FFFD, and not always one for each, so a run reads as one. */
export const INVALID_BYTES: Normalization = {
  name: "bytes that are not UTF-8",
  pattern: /[\udc80-\udcff\ufffd]+/gu,
  rewrite: () => "\ufffd",
};

export function normalize(text: string, normalization: Normalization): string {
  return normalization.skips?.(text) ? text : text.replace(normalization.pattern, memoizedRewrite(normalization));
}

/**
 * Maps rising offsets in `normalize(source, normalization)` to offsets in `source`, in one pass. An offset inside
 * one rewritten character has none. Text that the normalization dropped is left outside the span.
 */
export function offsetMapper(
  source: string,
  normalization: Normalization,
  edge: "start" | "end",
): (offset: number) => number | undefined {
  const rewrite = memoizedRewrite(normalization);
  const units = source.matchAll(normalization.pattern);
  let unit = units.next().value;
  let shift = 0;
  return (offset) => {
    for (; unit; unit = units.next().value) {
      const from = unit.index - shift;
      if (offset < from || (offset === from && edge === "end")) break;
      const rewritten = rewrite(unit[0]);
      if (offset === from && rewritten) break;
      if (offset < from + rewritten.length) return rewritten === unit[0] ? offset + shift : undefined;
      shift += unit[0].length - rewritten.length;
    }
    return offset + shift;
  };
}

function memoizedRewrite({ rewrite }: Normalization): (found: string) => string {
  const known = new Map<string, string>();
  return (found) => {
    const rewritten = known.get(found) ?? rewrite(found);
    known.set(found, rewritten);
    return rewritten;
  };
}
