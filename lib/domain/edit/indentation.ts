const SAMPLE = 200_000;
const INDENTS = /^[ \t]*(?=\S)/gm;

function indentsOf(text: string): string[] {
  return text.slice(0, SAMPLE).match(INDENTS) ?? [];
}

/** What most lines are indented with. One space, as in a block comment, is no indentation. */
export function indentKind(text: string): "tabs" | "spaces" | undefined {
  const indents = indentsOf(text);
  const tabs = indents.filter((indent) => indent.startsWith("\t")).length;
  const spaces = indents.filter((indent) => indent.startsWith("  ")).length;
  if (tabs + spaces === 0) return undefined;
  return tabs > spaces ? "tabs" : "spaces";
}

/**
 * How many spaces a tab may stand for. The width comes from whichever text uses spaces, so that one depth is not
 * mistaken for another.
 */
export function tabWidths(text: string, oldText: string): number[] {
  if (indentKind(oldText) === "tabs") return [indentStep(text) ?? 4];
  const shallow = indentsOf(oldText).find((indent) => /^ {2,3}$/.test(indent))?.length;
  return [...new Set([4, shallow ?? indentStep(oldText) ?? 4])];
}

/** The commonest change in leading spaces from one line to the next. */
function indentStep(text: string): number | undefined {
  const depths = indentsOf(text).flatMap((indent) => (indent.includes("\t") ? [] : [indent.length]));
  const steps = depths.slice(1).map((depth, at) => Math.abs(depth - (depths[at] ?? 0)));
  const times = (width: number): number => steps.filter((step) => step === width).length;
  return [4, 2, 8, 3].filter((width) => times(width) > 0).sort((a, b) => times(b) - times(a))[0];
}

/** The same depth of indentation, made of tabs or of spaces. Spaces that do not fill a tab stay. */
export function indentWith(kind: "tabs" | "spaces", indent: string, tabWidth: number): string {
  const step = " ".repeat(tabWidth);
  const spaces = indent.replaceAll("\t", step);
  return kind === "spaces" ? spaces : spaces.replaceAll(step, "\t");
}
