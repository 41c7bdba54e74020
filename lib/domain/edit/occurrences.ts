const LEAD = 32;

/**
 * Every offset of `needle`, overlapping ones too. `indexOf` alone takes text times needle steps on repetitive text, so
 * it only skips ahead to the needle's first characters, and Knuth-Morris-Pratt does the rest.
 */
export function* occurrences(text: string, needle: string): Generator<number> {
  const fallback = new Int32Array(needle.length + 1);
  const advance = (from: number, code: number): number => {
    let matched = from;
    while (matched > 0 && needle.charCodeAt(matched) !== code) matched = fallback[matched] ?? 0;
    return needle.charCodeAt(matched) === code ? matched + 1 : 0;
  };
  for (let at = 1; at < needle.length; at++) fallback[at + 1] = advance(fallback[at] ?? 0, needle.charCodeAt(at));
  const lead = needle.slice(0, LEAD);
  for (let at = 0, matched = 0; at < text.length; at++) {
    if (matched === 0) at = text.indexOf(lead, at);
    if (at < 0) return;
    matched = advance(matched, text.charCodeAt(at));
    if (matched < needle.length) continue;
    yield at + 1 - matched;
    matched = fallback[matched] ?? 0;
  }
}
