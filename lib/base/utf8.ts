// Decodes the user's text files strictly, before we parse them.
import { readFileSync } from "node:fs";

/** Drops a byte order mark, and refuses any other encoding. The refusal calls the file `name`. */
export function decodeUtf8(bytes: Uint8Array, name: string): string {
  const refusal = `${name} is not UTF-8 text. Save it as UTF-8.`;
  // Text never has a zero byte. The decoder accepts one, and so would accept UTF-16 that has no byte order mark.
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
