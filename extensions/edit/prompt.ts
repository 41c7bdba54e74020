export const DESCRIPTION =
  "Edit one file by replacing text. Edits apply in order, each to the result of the one before, and the file is written once: if any edit fails, nothing changes. Each oldText must match exactly one place at its turn.";

export const SNIPPET = "Make precise file edits by exact text replacement, several in one call";

export const GUIDELINES = [
  "Use edit for targeted changes. Batch changes to one file in a single call; they apply in order.",
  "Copy oldText from the file with its indentation, and keep it short but unique.",
];

export const PATH = "The file, relative or absolute";
export const OLD_TEXT = "Exact text to replace, unique in the file after the earlier edits";
export const NEW_TEXT = "Its replacement";

/** Without `lines`, the file was saved after the model read it. */
export function readItFirst(path: string, lines?: { first: number; last: number }): string {
  const span = lines && (lines.first === lines.last ? `line ${lines.first}` : `lines ${lines.first} to ${lines.last}`);
  const why = span ? `has uncommitted work that you have not seen, at ${span}` : "has changed since you read it";
  return `Not written: ${path} ${why}. Read it, then write it in a later message and keep what should stay. Or use edit.`;
}

export function cannotBeRead(path: string, why: string): string {
  return `This would replace ${path}, whose content git does not have and the model cannot read: ${why}. To keep that content, move the file to another name first.`;
}

export function wouldLoseBytes(path: string): string {
  return `Not written: ${path} is not UTF-8, and content has U+FFFD where it has characters that you could not read. Use edit, which keeps their bytes.`;
}
