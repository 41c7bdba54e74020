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
