// Finds the function around a changed line. It goes by indentation, which works alike in nearly every language.
import type { Row } from "../diff.ts";

/** A line with all that is indented under it, its closing line, and the comments directly above it. */
export interface Block {
  /** Indexes into the rows. */
  first: number;
  last: number;
  indent: number;
  /** Its first row that is no comment or decorator. */
  header?: Row;
  parent?: Block;
}

/** For a longer function, the inner block that holds the change is shown instead. */
export const MAX_FUNCTION_LINES = 300;

const CONTINUES = /^([)\]{}>]|->|(end|fi|done|esac|where)\b)/;
const PREAMBLE = /^(\/\/|\/\*|#|@|--|;;)/;
/** Preprocessor lines and C's labels stand in the first column, also in the middle of a function. */
const OUTDENTED = /^(#\s*(if|ifdef|ifndef|else|elif|endif)\b|(?!try|else|except|finally)\w+:\s*$)/;
const HOLDS_FUNCTIONS =
  /^([\w()]+ ){0,5}(class|interface|impl|trait|namespace|module|mod|object|extension|protocol)[ <]|^(describe|suite|context)\b|^extern "|^(export default|module\.exports =) \{/;

/** For each changed row, the outermost block around it that is one function or statement. */
export function changedFunctions(rows: Row[]): Block[] {
  const found = new Set<Block>();
  for (const [at, innermost] of blocksByRow(rows).entries()) {
    const row = rows[at] as Row;
    if (row.kind === " " || row.text.trim() === "") continue;
    let chosen: Block | undefined;
    for (let block = innermost; block; block = block.parent) {
      // A removed row belongs to the block before it only if it was indented under that.
      if (row.kind === "-" && indentOf(row.text) <= block.indent) continue;
      if (block.last - block.first > MAX_FUNCTION_LINES) break;
      if (!HOLDS_FUNCTIONS.test(block.header?.text.trim().slice(0, 200) ?? "")) chosen = block;
    }
    if (chosen) found.add(chosen);
  }
  return [...found];
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

/** The innermost block of the new file at each row. A removed or blank row has that of the row before it. */
function blocksByRow(rows: Row[]): (Block | undefined)[] {
  let open: Block | undefined;
  let nextLine = 0;
  return rows.map((row, at) => {
    if (row.line > nextLine) open = undefined;
    nextLine = row.kind === "-" ? row.line : row.line + 1;
    const text = row.text.trim();
    if (row.kind === "-" || text === "" || OUTDENTED.test(row.text)) return open;
    const indent = indentOf(row.text);
    while (open && open.indent > indent) open = open.parent;
    const sibling = open?.indent === indent ? open : undefined;
    const followsPreamble = sibling && !sibling.header && rows[at - 1]?.text.trim() !== "";
    if (!sibling || !(followsPreamble || CONTINUES.test(text))) {
      open = { first: at, last: at, indent, parent: sibling ? sibling.parent : open };
    }
    if (open && !PREAMBLE.test(text)) open.header ??= row;
    for (let block = open; block; block = block.parent) block.last = at;
    return open;
  });
}
