// The one way in which a text file of the user's becomes text before we parse it.
import { readFileSync } from "node:fs";

/** Drops a byte order mark, and refuses any other encoding. The refusal calls the file `name`. */
export function decodeUtf8(bytes: Uint8Array, name: string): string {
  const refusal = `${name} is not UTF-8 text. Save it as UTF-8.`;
  // No text has a zero byte. The decoder would let it through, and with it UTF-16 that has no byte order mark.
  if (bytes.includes(0)) throw new Error(refusal);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(refusal, { cause });
  }
}

export function readUtf8(path: string, name: string = path): string {
  return decodeUtf8(readFileSync(path), name);
}
