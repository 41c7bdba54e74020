// A file's bytes, as one side of a merge.
import { readFileSync } from "node:fs";
import { type ByteString, bytesOf, fsPath } from "../../base/byte-string.ts";
import type { Found } from "../files/state.ts";

export type LineEnding = "\n" | "\r\n";

/** A file's bytes or a link's target. Nothing for anything else. */
export function readContent(root: string, path: ByteString, found: Found): Buffer | undefined {
  if (found.kind === "link") return bytesOf(found.target);
  return found.kind === "file" ? readFileSync(fsPath(root, path)) : undefined;
}

/** Nothing if the file is binary, has no line ending, or has both kinds. */
export function lineEndingOf(bytes?: Buffer): LineEnding | undefined {
  if (!bytes?.includes("\n") || bytes.includes(0)) return undefined;
  if (!bytes.includes("\r\n")) return "\n";
  return /(?<!\r)\n/.test(bytes.toString("latin1")) ? undefined : "\r\n";
}

/** A file that has no single kind of line ending stays as it is. */
export function withLineEnding(bytes: Buffer, ending?: LineEnding): Buffer {
  const own = lineEndingOf(bytes);
  if (!own || !ending || own === ending) return bytes;
  return Buffer.from(bytes.toString("latin1").replaceAll(own, ending), "latin1");
}
