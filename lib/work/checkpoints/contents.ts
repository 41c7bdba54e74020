// The store of contents in DATA. A file is named by the SHA-256 of its bytes, so several pis need no lock.
import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { type ByteString, bytesOf, toByteString } from "../../base/byte-string.ts";
import { dataPath } from "../../host/data-path.ts";
import { MAX_FILE_BYTES } from "./limits.ts";
import { ABSENT } from "./state.ts";
import type { State } from "./types.ts";

export const MODE_BITS = 0o7777;

/** The format's version is in the folder's name. */
export function storePath(...parts: string[]): string {
  return dataPath("checkpoints", "v1", ...parts);
}

/** Where a content is, unless it has expired. */
export function contentPath(sha256: string): string {
  if (!/^[0-9a-f]{64}$/.test(sha256)) throw new Error(`A checkpoint is damaged: "${sha256}" names no content.`);
  return storePath("contents", sha256);
}

export function sha256Of(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Gives nothing for a content that has expired or is damaged. */
export function readContent(sha256: string): Buffer | undefined {
  try {
    const bytes = readFileSync(contentPath(sha256));
    return sha256Of(bytes) === sha256 ? bytes : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Starts a content's time to expiry again. Gives its size, or nothing if it is not in the store. */
export function renewContent(sha256: string): number | undefined {
  const path = contentPath(sha256);
  const size = lstatSync(path, { throwIfNoEntry: false })?.size;
  if (size !== undefined) utimesSync(path, new Date(), new Date());
  return size;
}

/** Gives the content's SHA-256. Throws if it cannot be stored whole. */
export function addContent(bytes: Uint8Array): string {
  const sha256 = sha256Of(bytes);
  if (renewContent(sha256) === bytes.length) return sha256;
  const path = contentPath(sha256);
  const temporary = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, bytes, { mode: 0o600 });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
  return sha256;
}

/** The path in the form that `node:fs` takes. A string is much the faster. */
export function diskPath(path: string): string | Buffer {
  return /[\x80-\xff]/.test(path) ? bytesOf(path as ByteString) : path;
}

/** Bound once: `statAt` runs for every watched file, and under pi's loader an imported name goes through a proxy. */
const [lstat, MAY_BE_ABSENT] = [lstatSync, { throwIfNoEntry: false } as const];

/** `null`: it cannot be told whether anything is there. */
export function statAt(path: string | Buffer): Stats | undefined | null {
  try {
    return lstat(path, MAY_BE_ABSENT);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOTDIR" ? undefined : null;
  }
}

/** A regular file's bytes. It follows no link and waits for no pipe. */
export function readRegular(path: string | Buffer): Buffer | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return fstatSync(file).isFile() ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export function holdBytes(bytes: Buffer, mode: number): State {
  try {
    return { kind: "file", mode: mode & MODE_BITS, sha256: addContent(bytes) };
  } catch {
    return { kind: "unheld", why: "not-stored" };
  }
}

/** What an absolute path holds now. A file's content is copied into the store. It never throws. */
export function holdFile(path: ByteString, stats = statAt(diskPath(path))): State {
  if (stats === undefined) return ABSENT;
  if (stats === null) return { kind: "unheld", why: "unreadable" };
  if (stats.isDirectory()) return { kind: "folder", mode: stats.mode & MODE_BITS };
  if (stats.isSymbolicLink()) return linkAt(path);
  if (!stats.isFile()) return { kind: "unheld", why: "special" };
  if (stats.size > MAX_FILE_BYTES) return { kind: "unheld", why: "too-large" };
  const bytes = readRegular(diskPath(path));
  return bytes ? holdBytes(bytes, stats.mode) : { kind: "unheld", why: "unreadable" };
}

function linkAt(path: ByteString): State {
  try {
    return { kind: "link", target: toByteString(readlinkSync(diskPath(path), "buffer")) };
  } catch {
    return { kind: "unheld", why: "unreadable" };
  }
}
