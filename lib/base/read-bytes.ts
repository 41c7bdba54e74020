// Reads a part of a file that may be large, or still being written.
import { closeSync, openSync, readSync, statSync } from "node:fs";

/** The bytes from one offset to another, or as many of them as the file still has. */
export function readBytes(path: string, from: number, to: number): Buffer {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(to - from);
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
  } finally {
    closeSync(file);
  }
}

export function readEnd(path: string, maxBytes: number): string {
  const { size } = statSync(path);
  return readBytes(path, Math.max(0, size - maxBytes), size).toString();
}
