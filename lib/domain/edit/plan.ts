// What a list of edits does to a file's bytes. Nothing here reads or writes.
import { asData, count, listSome, messageOf } from "../../base/text.ts";
import { type Decoded, decode, displayText, encode } from "./encoding.ts";
import { type Found, findMatches, MAX_MATCHES, type Span } from "./find.ts";
import { indentKind, indentWith } from "./indentation.ts";
import { keepSpelling, type Piece } from "./keep-spelling.ts";
import { checkDeclaredEncoding, checkWholeCharacters, inBytesOf, isIso2022 } from "./legacy.ts";
import { endingAt, lineCounter } from "./lines.ts";
import { excerpt, nearestTextHint } from "./nearest.ts";

const MAX_EDITS = 1000;

export interface Edit {
  oldText: string;
  newText: string;
}

/** A span of the new text, and how much longer it is than what it replaced. */
export interface Change extends Span {
  growth: number;
}

export interface Plan {
  after: Buffer;
  /** The whole file as text, before and after, without its BOM. */
  oldText: string;
  newText: string;
  /** Sorted, and never overlapping. Everything outside them is the same in both texts. */
  changes: Change[];
  /** Notes for the model: the normalizations that were needed, and warnings. */
  notes: string[];
}

/** Applies the edits in order, each to the result of the last. Throws with the cause and the next step. */
export function planEdits(bytes: Buffer, edits: readonly Edit[]): Plan {
  if (edits.length === 0 || edits.length > MAX_EDITS) {
    throw new Error(`A call takes 1 to ${count(MAX_EDITS, "edit")}, and this one has ${edits.length}.`);
  }
  const original = decode(bytes);
  original.isUtf8 &&= !isIso2022(original.escaped);
  let { escaped } = original;
  let changes: Change[] = [];
  const notes: string[] = [];
  for (const [at, edit] of edits.entries()) {
    const label = edits.length > 1 ? `edits[${at}]: ` : "";
    try {
      const { start, end, text, remarks } = replacement({ ...original, escaped }, edit);
      escaped = escaped.slice(0, start) + text + escaped.slice(end);
      changes = withChange(changes, { start, end }, text.length - (end - start));
      notes.push(...remarks.map((remark) => label + remark));
    } catch (error) {
      const order = at > 0 ? "\nEdits apply in order: this one met the result of those before it." : "";
      throw new Error(label + messageOf(error) + order, { cause: error });
    }
  }
  if (escaped === original.escaped) throw new Error("The result is the same as the file. Check newText.");
  if (!original.bom) checkDeclaredEncoding(original.escaped, escaped);
  const after = encode(original.bom + escaped);
  return { after, oldText: displayText(original.escaped), newText: displayText(escaped), changes, notes };
}

function replacement({ bom, escaped, isUtf8 }: Decoded, edit: Edit): Span & { text: string; remarks: string[] } {
  // pi's `read` may show the BOM, so a model may copy it. The file keeps its own.
  const copiedBom = edit.oldText.startsWith("\ufeff") && (bom !== "" || !escaped.includes("\ufeff"));
  const oldText = copiedBom ? edit.oldText.slice(1) : edit.oldText;
  const { span, normalization, tabWidth } = locate(escaped, oldText);
  let { start, end } = span;
  let text = copiedBom || (bom && start === 0) ? edit.newText.replace(/^\ufeff/, "") : edit.newText;
  if (!text.isWellFormed()) throw new Error("newText has half of a surrogate pair. Send whole characters.");
  // A CRLF is one line ending, and is never split.
  if (escaped[start] === "\n" && escaped[start - 1] === "\r") start--;
  if (escaped[end] === "\n" && escaped[end - 1] === "\r") {
    end--;
    text = text.replace(/\r$/, "");
  }
  const [matched, ending] = [escaped.slice(start, end), endingAt(escaped, start)];
  const withEnding = (it: string): string => it.replace(/\r?\n/g, ending);
  const midLine = start > 0 && !/[\r\n]/.test(escaped.charAt(start - 1));
  const kindOf = (it: string): ReturnType<typeof indentKind> => indentKind(midLine ? `.${it}` : it);
  const pieces = withEnding(oldText) === matched ? [{ text, kept: false }] : keepSpelling(matched, oldText, text);
  const fresh = pieces.filter(({ kept }) => !kept);
  if (!matched.isWellFormed() && fresh.some((piece) => piece.text.includes("\ufffd"))) {
    const real = asData("file", excerpt(displayText(escaped), span, oldText));
    throw new Error(
      `newText has U+FFFD, which would destroy a byte that is not UTF-8. Leave that character out of the edit. Here each such byte is shown as in Windows-1252:\n${real}`,
    );
  }
  const remarks = normalization
    ? [`Not an exact match: found at line ${lineCounter(escaped)(start)} by overlooking ${normalization}.`]
    : [];
  // The lines that are kept have the file's indentation, so the new ones must have it too.
  const kind = kindOf(matched);
  if (tabWidth && kind && kind !== kindOf(oldText)) reindent(pieces, midLine, (it) => indentWith(kind, it, tabWidth));
  for (const piece of fresh) piece.text = withEnding(isUtf8 ? piece.text : inBytesOf(matched, oldText, piece.text));
  text = pieces.map((piece) => piece.text).join("");
  if (!isUtf8) checkWholeCharacters(escaped, start, end, text);
  const given = kindOf(text);
  const usual = given && indentKind(escaped);
  if (usual && usual !== given) remarks.push(`Warning: newText is indented with ${given}, but the file with ${usual}.`);
  return { start, end, text, remarks };
}

/** Converts the indentation in the pieces that are not kept. */
function reindent(pieces: Piece[], midLine: boolean, convert: (indent: string) => string): void {
  let atLineStart = !midLine;
  for (const piece of pieces) {
    const indents = atLineStart ? /(?<=^|\n)[ \t]+/g : /(?<=\n)[ \t]+/g;
    if (!piece.kept) piece.text = piece.text.replace(indents, convert);
    atLineStart = /[\r\n]$/.test(piece.text);
  }
}

function locate(escaped: string, oldText: string): Omit<Found, "spans"> & { span: Span } {
  if (oldText === "")
    throw new Error("oldText is empty. To insert, give a line beside the place and repeat it in newText.");
  if (!oldText.isWellFormed()) throw new Error("oldText has half of a surrogate pair. Send whole characters.");
  const { spans, normalization, tabWidth } = findMatches(escaped, oldText);
  const [span] = spans;
  if (!span)
    throw new Error(`oldText was not found. Copy it from the file. ${nearestTextHint(displayText(escaped), oldText)}`);
  if (spans.length === 1) return { span, normalization, tabWidth };
  const lineAt = lineCounter(escaped);
  const lines = [...new Set(spans.map(({ start }) => String(lineAt(start))))];
  const places = spans.length > MAX_MATCHES ? `over ${count(MAX_MATCHES, "place")}` : count(spans.length, "place");
  const where = `${lines.length > 1 ? "lines" : "line"} ${listSome(lines, 20)}`;
  throw new Error(
    `oldText matches ${places}${normalization ? ` when overlooking ${normalization}` : ""}, at ${where}. Add text around it to make it unique.`,
  );
}

/** Records a replacement of `span`, joined with the earlier changes that it touches. */
function withChange(changes: Change[], span: Span, growth: number): Change[] {
  const joined = { ...span, growth };
  for (const change of changes.filter(({ start, end }) => end >= span.start && start <= span.end)) {
    joined.start = Math.min(joined.start, change.start);
    joined.end = Math.max(joined.end, change.end);
    joined.growth += change.growth;
  }
  const later = changes.filter(({ start }) => start > span.end);
  return [
    ...changes.filter(({ end }) => end < span.start),
    { ...joined, end: joined.end + growth },
    ...later.map((change) => ({ ...change, start: change.start + growth, end: change.end + growth })),
  ];
}
