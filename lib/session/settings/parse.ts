// The text of a settings file as a flat list of entries, so that dotted, nested and repeated keys all look alike.
import { getNodeValue, type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";

export interface Entry {
  /** As typed, from the top of the file, and split at dots. */
  keys: string[];
  /** Never an object with keys: those are entries of their own. */
  value: unknown;
  line: number;
}

export interface ParsedFile {
  entries: Entry[];
  /** Keys that one object has twice. When pi saves the file, it keeps only the last. */
  repeated: Entry[];
  /** The first syntax error. With one, the entries are unreliable. */
  error?: { line: number; what: string };
  /** The line of the first comment or trailing comma. We understand those, and pi does not. */
  notJsonAt?: number;
}

/** JSON has no comments, so people write them as keys. */
const COMMENT_KEY = /^\s*(\/\/|#|\$schema$|[$_]*comments?$)/i;

export function parseSettings(text: string): ParsedFile {
  const lineAt = lineFinder(text);
  const file: ParsedFile = { entries: [], repeated: [] };
  const collect = (node: Node, keys: string[], line: number): void => {
    if (node.type !== "object" || !node.children?.length) {
      file.entries.push({ keys, value: getNodeValue(node), line });
      return;
    }
    const seen = new Set<string>();
    for (const { children: [key, value] = [] } of node.children) {
      if (!key || !value || COMMENT_KEY.test(key.value)) continue;
      const inner = [...keys, ...String(key.value).split(".")];
      if (seen.has(key.value)) file.repeated.push({ keys: inner, value: undefined, line: lineAt(key.offset) });
      seen.add(key.value);
      collect(value, inner, lineAt(key.offset));
    }
  };
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (root) collect(root, [], 1);
  const [error] = errors;
  if (error) {
    const what = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
    file.error = { line: lineAt(error.offset), what: what.toLowerCase() };
  } else if (root && root.type !== "object") file.error = { line: lineAt(root.offset), what: "object expected" };
  else {
    parseTree(text, errors, { disallowComments: true });
    file.notJsonAt = errors[0] && lineAt(errors[0].offset);
  }
  return file;
}

/** Each `name: [...]` in a damaged file, also where the parser had given up, such as after one brace too many. */
export function listsIn(text: string): Entry[] {
  const lineAt = lineFinder(text);
  return [...text.matchAll(/\b(\w+)["']?\s*:\s*(\[(?:"(?:\\.|[^"\\\n])*"|[^\]"[])*)/g)].map((match) => ({
    keys: [match[1] ?? ""],
    value: parse(`${match[2]}]`),
    line: lineAt(match.index),
  }));
}

function lineFinder(text: string): (offset: number) => number {
  const breaks = [...text.matchAll(/\r\n?|\n/g)].map(({ index }) => index);
  return (offset) => breaks.findLastIndex((index) => index < offset) + 2;
}
