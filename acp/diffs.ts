// A file change as an editor draws it.

import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import type { ToolCallContent } from "@agentclientprotocol/sdk";
import { parsePatch } from "diff/lib/patch/parse.js";
import { isRecord } from "../lib/base/schema.ts";

/** A larger file is shown by its changed parts. */
export const MAX_DIFF_BYTES = 2 * 2 ** 20;

/** A file's text; null where there is no file, and nothing for one that cannot be shown whole. */
export function textAt(path: string): string | null | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    const bytes = stats.isFile() && stats.size <= MAX_DIFF_BYTES ? readFileSync(path) : undefined;
    return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
  } catch {
    return undefined;
  }
}

export function diffOf(path: string, oldText: string | null, newText: string): ToolCallContent {
  return { type: "diff", path, oldText, newText };
}

/** One diff for each hunk of the patch in an edit's details. */
export function hunksIn(path: string, details: unknown): ToolCallContent[] {
  const patch = isRecord(details) && typeof details.patch === "string" ? details.patch : "";
  return parsePatch(patch)
    .flatMap(({ hunks }) => hunks)
    .map(({ lines }) => {
      const side = (sign: string): string =>
        lines
          .filter((row) => row[0] === " " || row[0] === sign)
          .map((row) => `${row.slice(1)}\n`)
          .join("");
      return diffOf(path, side("-"), side("+"));
    });
}
