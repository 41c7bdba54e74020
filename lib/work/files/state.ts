// What a path holds, by its bytes and mode on disk. No link is ever followed, in the path's folders or at its end.
import { createHash } from "node:crypto";
import { closeSync, constants, lstatSync, openSync, type PathLike, readlinkSync, readSync, type Stats } from "node:fs";
import { asByteString, type ByteString, fsPath, toByteString } from "../../base/byte-string.ts";
import { codeOf } from "../../base/replace-file.ts";

export type Absent = { kind: "absent" };
export type Link = { kind: "link"; target: ByteString };
/** Says nothing of what is in it. `mode` is used when the folder has to be made, and is never compared. */
export type Folder = { kind: "folder"; mode?: number };
/** A pipe, socket or device. It is never changed. */
export type Special = { kind: "special" };

/** `mode` is the permission bits, such as 0o644. `source` is a file to copy, which is never held in memory. */
export type Wanted =
  | Absent
  | Link
  | Folder
  | { kind: "file"; mode: number; bytes: Uint8Array }
  | { kind: "file"; mode: number; source: string | Buffer };

export type Found = Absent | Link | Folder | Special | { kind: "file"; mode: number; sha256: string };

export interface Change {
  /** Relative to the root, with "/" between its parts. */
  path: ByteString;
  from: Found | Wanted;
  to: Wanted;
}

export const ABSENT: Absent = { kind: "absent" };
export const MODE_BITS = 0o7777;
export const CHUNK_BYTES = 1 << 16;

export function statOf(path: PathLike): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (["ENOTDIR", "ENAMETOOLONG"].includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** The folders that a path lies in, outermost first, without the root. */
export function parentsOf(path: ByteString): ByteString[] {
  return [...path.matchAll(/\//g)].map(({ index }) => asByteString(path.slice(0, index)));
}

/** Whether every folder on the way is a real folder. */
export function isReachable(root: string, path: ByteString): boolean {
  return parentsOf(path).every((parent) => statOf(fsPath(root, parent))?.isDirectory());
}

/** What is at this path now. A path behind a link or a file is absent. */
export function look(root: string, path: ByteString): Found {
  return isReachable(root, path) ? lookAt(fsPath(root, path)) : ABSENT;
}

export function lookAt(path: PathLike): Found {
  const stats = statOf(path);
  if (!stats) return ABSENT;
  const mode = stats.mode & MODE_BITS;
  if (stats.isDirectory()) return { kind: "folder", mode };
  if (stats.isSymbolicLink()) return { kind: "link", target: toByteString(readlinkSync(path, "buffer")) };
  if (!stats.isFile()) return { kind: "special" };
  try {
    return { kind: "file", mode, sha256: hashFile(path) };
  } catch (error) {
    if (codeOf(error) === "ENOENT") return ABSENT;
    throw error;
  }
}

function hashFile(path: PathLike): string {
  const hash = createHash("sha256");
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return hash.digest("hex");
}

/** A state in the form that `look` gives. */
export function asFound(state: Found | Wanted): Found {
  if (state.kind !== "file" || "sha256" in state) return state;
  const sha256 = "bytes" in state ? createHash("sha256").update(state.bytes).digest("hex") : hashFile(state.source);
  return { kind: "file", mode: state.mode & MODE_BITS, sha256 };
}

export function isSame(a: Found, b: Found): boolean {
  if (a.kind === "file" && b.kind === "file") return a.sha256 === b.sha256 && a.mode === b.mode;
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  return a.kind === b.kind;
}
