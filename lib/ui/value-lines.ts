// A call's arguments as `name: value` lines, in place of JSON.

/** Deeper values are indented no further. */
const MAX_INDENT = 8;

/** Every value is there, whole. A nested one is indented below its name, and the items of a list start with `-`. */
export function valueLines(values: object, depth = 0): string[] {
  const indent = depth < MAX_INDENT ? "  " : "";
  return Object.entries(values).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const isItem = Array.isArray(values);
    const name = isItem ? "-" : `${key.replaceAll("\n", "\\n")}:`;
    const isNested = typeof value === "object" && value !== null;
    const lines = isNested ? valueLines(value, depth + 1) : textOf(value).split("\n");
    if (lines.length === 0) return `${name} (empty)`;
    const [first, ...rest] = lines;
    if (isItem || (!isNested && rest.length === 0)) return [`${name} ${first}`, ...rest.map((it) => indent + it)];
    // The bar keeps a text's own lines from passing for further values.
    return [name, ...lines.map((line) => `${indent}${isNested ? "" : "│ "}${line}`)];
  });
}

function textOf(value: unknown): string {
  if (value === null) return "(none)";
  return value === "" ? "(empty)" : String(value);
}
