// The files that the agent's calls changed in a part of the conversation, from the checkpoints.
import { basename, relative } from "node:path";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../../lib/base/byte-string.ts";
import { isInside, shortPath } from "../../../lib/base/paths.ts";
import { messageOf, oneLine } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { checkpointsOf } from "../../../lib/work/checkpoints/checkpoints.ts";
import { contentPath, readContent, readRegular, statAt } from "../../../lib/work/checkpoints/contents.ts";
import { netChanges } from "../../../lib/work/checkpoints/state.ts";
import type { Checkpoint, Gap, PathChange, State } from "../../../lib/work/checkpoints/types.ts";
import { projectRoot } from "../../../lib/work/checkpoints/watch.ts";
import { callsIn } from "./history.ts";

/** A larger file is listed, but not read. */
const MAX_READ_BYTES = 2 << 20;
const WRITES = /\b(?:rm|mv|cp|sed|perl|tee|truncate|unlink)\b|(?<![\d=-])>/;

/** A file occurs more than once if somebody else changed it between two calls. */
export interface FileChange {
  path: string;
  /** The path from the project's root. */
  name: string;
  kind: "added" | "changed" | "deleted";
  /** The text, which is empty where there was no file. Undefined if it is not known. */
  before(): string | undefined;
  after(): string | undefined;
}

export interface Changes {
  /** Oldest first. */
  own: FileChange[];
  /** Made while a background job ran, so either by the job or by the user. */
  unsure: FileChange[];
  /** Why the lists may lack files. */
  gaps: string[];
}

export function changesIn(dock: Dock, entries: SessionEntry[]): Changes {
  const root = projectRoot(dock);
  const { checkpoints, gaps } = readRecord(dock, entries);
  const writers = callsIn(entries, "bash")
    .map(({ input }) => String(input.command))
    .filter((command) => WRITES.test(command));
  const isOwn = ({ background, path }: PathChange): boolean =>
    !background || writers.some((command) => command.includes(basename(textOf(path))));
  const all = netChanges(checkpoints.flatMap(({ changes, uncovered }) => [...changes, ...uncovered])).filter(
    ({ before, after, ignored }) => !ignored && (isFile(before) || isFile(after)),
  );
  const described = (changes: PathChange[]): FileChange[] => changes.map((change) => fileChange(root, change));
  return { own: described(all.filter(isOwn)), unsure: described(all.filter((it) => !isOwn(it))), gaps };
}

/** What a file holds now. It is empty if there is none, and undefined if it cannot be read. */
export function presentText(path: string): string | undefined {
  const stats = statAt(path);
  if (stats === undefined) return "";
  return stats && stats.size <= MAX_READ_BYTES ? readRegular(path)?.toString() : undefined;
}

function readRecord(dock: Dock, entries: SessionEntry[]): { checkpoints: Checkpoint[]; gaps: string[] } {
  const off = dock.features.has("undo") && dock.settings.undo.enabled ? [] : ["checkpoints are off"];
  try {
    const checkpoints = checkpointsOf(dock, entries, dock.ctx.sessionManager.getBranch()).filter((it) => !it.undone);
    const gaps = checkpoints.flatMap((it) => [
      ...it.gaps.map(gapText),
      ...(it.expired || it.changes.some(hasExpired) ? ["a checkpoint has expired"] : []),
    ]);
    return { checkpoints, gaps: [...new Set([...off, ...gaps])] };
  } catch (error) {
    return { checkpoints: [], gaps: [`the checkpoints cannot be read (${oneLine(messageOf(error))})`] };
  }
}

function hasExpired({ before }: PathChange): boolean {
  return before.kind === "file" && !statAt(contentPath(before.sha256));
}

function gapText(gap: Gap): string {
  if (gap.why === "outside") return "a command ran outside the project";
  if (gap.why === "failed") return `a checkpoint failed (${oneLine(gap.message)})`;
  return `checkpoints do not cover commands in ${gap.why === "home" ? "the home folder" : "a folder of this size"}`;
}

function isFile(state: State): boolean {
  return state.kind === "file" || state.kind === "link" || (state.kind === "unheld" && !state.folder);
}

function fileChange(root: string, { path: bytes, before, after }: PathChange): FileChange {
  const path = textOf(bytes);
  return {
    path,
    name: isInside(root, path) ? relative(root, path) : shortPath(path),
    kind: !isFile(before) ? "added" : isFile(after) ? "changed" : "deleted",
    before: () => heldText(before),
    after: () => heldText(after) ?? presentText(path),
  };
}

function heldText(state: State): string | undefined {
  if (state.kind === "unheld") return undefined;
  if (state.kind !== "file") return "";
  const bytes = readContent(state.sha256);
  return bytes && bytes.length <= MAX_READ_BYTES ? bytes.toString() : undefined;
}
