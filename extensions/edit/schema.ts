import { Type } from "typebox";
import { DESCRIPTION, GUIDELINES, NEW_TEXT, OLD_TEXT, PATH, SNIPPET } from "./prompt.ts";

export const parameters = Type.Object({
  path: Type.String({ description: PATH }),
  edits: Type.Array(
    Type.Object({ oldText: Type.String({ description: OLD_TEXT }), newText: Type.String({ description: NEW_TEXT }) }),
  ),
});

const TOOL = {
  name: "edit",
  description: DESCRIPTION,
  promptSnippet: SNIPPET,
  promptGuidelines: GUIDELINES,
  parameters,
  constrainedSampling: { type: "json_schema", strict: "prefer" },
  // Run side by side, a later read, write or command of the same message would overtake the edit.
  executionMode: "sequential",
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
} as const;

/** index.ts reads this from declaration.json, which `npm run docs` writes. */
export const DECLARATION = { TOOL };
