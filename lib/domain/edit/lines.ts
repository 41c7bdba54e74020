/** The character that ends lines in this text. A lone CR counts only if the text has no LF. */
export function lineBreakOf(text: string): "\n" | "\r" {
  return text.includes("\n") || !text.includes("\r") ? "\n" : "\r";
}

/** The line ending in use at an offset: that of its line, or of the line before a last line that has none. */
export function endingAt(text: string, offset: number): string {
  const next = text.indexOf("\n", offset);
  const feed = next >= 0 ? next : text.lastIndexOf("\n");
  if (feed < 0) return lineBreakOf(text);
  return text[feed - 1] === "\r" ? "\r\n" : "\n";
}

/** Gives the line number of each offset asked for, in one pass. Offsets must not go down. */
export function lineCounter(text: string): (offset: number) => number {
  const mark = lineBreakOf(text);
  let line = 1;
  let next = text.indexOf(mark);
  return (offset) => {
    for (; next >= 0 && next < offset; next = text.indexOf(mark, next + 1)) line++;
    return line;
  };
}

/** The start of the line at `offset`, or of the line that is `more` lines above. */
export function lineStart(text: string, offset: number, mark: string, more = 0): number {
  let at = offset;
  for (let left = more; left >= 0; left--) at = at > 0 ? text.lastIndexOf(mark, at - 1) : -1;
  return at + 1;
}

/** Just past the ending of the line at `offset`, or of the line that is `more` lines below. */
export function lineEnd(text: string, offset: number, mark: string, more = 0): number {
  let at = offset;
  for (let left = more; left >= 0; left--) at = text.indexOf(mark, at) + 1 || text.length;
  return at;
}
