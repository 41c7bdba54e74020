// A lane sees a file with its secrets masked, and quotes it so. This gives the quotation the file's own text back.
import { type Found, joinedRanges, MASK, withMasks } from "./found.ts";

/**
 * `quoted` with each mask replaced by the secret that stands in its place in `file`. Nothing if a line with a mask is
 * not in the file, or is there with different secrets.
 */
export function unmask(quoted: string, file: string, found: readonly Found[]): string | undefined {
  const masked = withMasks(file, found);
  const ranges = joinedRanges(found);
  const offsetInFile = (offset: number): number =>
    ranges.reduce((at, [start, end]) => (start < at ? at + end - start - MASK.length : at), offset);
  const original = (piece: string): string | undefined => {
    if (!piece.includes(MASK)) return piece;
    const texts = new Set<string>();
    for (let at = masked.indexOf(piece); at >= 0 && texts.size < 2; at = masked.indexOf(piece, at + 1))
      texts.add(file.slice(offsetInFile(at), offsetInFile(at + piece.length)));
    return texts.size === 1 ? [...texts][0] : undefined;
  };
  const whole = original(quoted);
  if (whole !== undefined) return whole;
  const lines = quoted.split("\n").map((line) => {
    const text = original(line.trim());
    return text === undefined ? undefined : line.replace(line.trim(), () => text);
  });
  return lines.includes(undefined) ? undefined : lines.join("\n");
}
