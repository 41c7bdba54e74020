// How paths and runs are named on the screen.
import { relative } from "node:path";
import { type ByteString, textOf } from "../../lib/base/byte-string.ts";
import { isInside, shortPath } from "../../lib/base/paths.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import { revealed } from "../../lib/ui/question-rows.ts";
import type { Checkpoint, PathChange, State } from "../../lib/work/checkpoints/types.ts";

/** From the project's root, on one line, with hidden characters made visible. */
export function nameOf(root: string, path: ByteString, isFolder = false): string {
  const text = textOf(path);
  const name = isInside(root, text) ? relative(root, text) || "." : shortPath(text);
  return `${revealed(name).replaceAll("\n", "\\n").replaceAll("\t", "\\t")}${isFolder ? "/" : ""}`;
}

function isFolder(state: State): boolean {
  return state.kind === "folder" || (state.kind === "unheld" && state.folder === true);
}

/** Whether the path is a folder on one side of the change, and no file or link on the other. */
export function isFolderChange({ before, after }: PathChange): boolean {
  return [before, after].every((state) => state.kind === "absent" || isFolder(state));
}

export function titleOf({ title }: Checkpoint): string {
  return `"${oneLine(title, 56)}"`;
}

export function subjectOf(runs: Checkpoint[]): string {
  return runs.length === 1 ? titleOf(runs[0] as Checkpoint) : count(runs.length, "run");
}
