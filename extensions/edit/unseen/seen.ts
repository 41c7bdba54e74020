// Whether texts that the model was shown hold a file's content.
import type { Shown } from "./history.ts";

/** What tools put ahead of a line: a diff's sign, the number of `cat -n`, or the name and number of grep. */
const PREFIXES = [/^[-+]/, /^\s*\d+[\t :-]/, /^.*?([:-])\d+\1/, /^[^\s:]+:/];

export function linesOf(text: string): string[] {
  return text.replace(/^\ufeff/, "").split(/\r?\n/);
}

/** Gives a test for whether a line is in any of the texts. Indentation is ignored, and a blank line always is in. */
export function lineFinder(texts: string[]): (line: string) => boolean {
  const known = new Set([""]);
  for (const line of texts.flatMap(linesOf)) {
    known.add(line.trim());
    for (const prefix of PREFIXES) known.add(line.replace(prefix, "").trim());
  }
  return (line) => known.has(line.trim());
}

/** Whether one of the texts is the whole content and no more, by itself or between the tags of an attachment. */
export function holdsWhole(texts: string[], content: string): boolean {
  const body = content.trim();
  return texts.some((text) => {
    const at = text.indexOf(body);
    if (at < 0) return false;
    const [before, after] = [text.slice(0, at).trimEnd(), text.slice(at + body.length).trimStart()];
    return (!before && !after) || (before.endsWith(">") && /^<\/(file|attachment)>/.test(after));
  });
}

/**
 * For each line, whether one of these results of `read` has it at its present place. That holds however old the read
 * is. The last line counts only if the read ended there too.
 */
export function linesRead(reads: Shown[], lines: string[]): boolean[] {
  const seen = lines.map(() => false);
  for (const { texts, call } of reads) {
    const first = Math.max(1, Number(call?.input.offset) || 1) - 1;
    const page = linesOf(texts[0] ?? "");
    for (let n = 0; n < page.length && page[n] === lines[first + n]; n++) {
      if (first + n < lines.length - 1 || n === page.length - 1) seen[first + n] = true;
    }
  }
  return seen;
}
