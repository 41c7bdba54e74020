// Bytes to text and back with nothing lost. A byte that is not UTF-8 is held as the lone surrogate U+DC00 + byte.
import { isUtf8 } from "node:buffer";

export interface Decoded {
  bom: string;
  /**
   * The text, with each byte that is not UTF-8 escaped as a lone surrogate. `encode(bom + escaped)` gives the file's
   * bytes.
   */
  escaped: string;
  isUtf8: boolean;
}

const SURROGATE_BASE = 0xdc00;
const ESCAPED_BYTES = /[\udc80-\udcff]/gu;
const NOT_ASCII = /\P{ASCII}/gu;
/** Windows-1252 from 0x80 on. Node has no encoder for it, and some versions decode it as Latin-1. */
const HIGH_HALF = `€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ${String.fromCharCode(...Array.from({ length: 96 }, (_, n) => 0xa0 + n))}`;
const SEQUENCE_OR_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;

/** Throws for a file in which a text replacement is not safe. */
export function decode(bytes: Buffer): Decoded {
  const utf8 = isUtf8(bytes);
  if (/^(fffe|feff|0000feff)/.test(bytes.toString("hex", 0, 4))) {
    throw new Error("It is UTF-16 or UTF-32. Convert it to UTF-8 first, for example with iconv.");
  }
  // Source code may hold a few NUL bytes, so one is not enough to call a UTF-8 file binary.
  const start = bytes.subarray(0, 8192);
  if (bytes.includes(0) && (!utf8 || start.filter((byte) => byte === 0).length * 10 > start.length)) {
    throw new Error("It is binary, or UTF-16 without a byte order mark. Use a program made for its format.");
  }
  const text = utf8
    ? bytes.toString()
    : bytes.toString("latin1").replace(SEQUENCE_OR_BYTE, (found) => {
        if (found.length === 1) return String.fromCharCode(SURROGATE_BASE + found.charCodeAt(0));
        return Buffer.from(found, "latin1").toString();
      });
  const bom = text.startsWith("\ufeff") ? "\ufeff" : "";
  return { bom, escaped: text.slice(bom.length), isUtf8: utf8 };
}

export function encode(escaped: string): Buffer {
  if (escaped.isWellFormed()) return Buffer.from(escaped);
  const bytes = escaped.replace(NOT_ASCII, (char) =>
    char.isWellFormed()
      ? Buffer.from(char).toString("latin1")
      : String.fromCharCode(char.charCodeAt(0) - SURROGATE_BASE),
  );
  return Buffer.from(bytes, "latin1");
}

/** Shows each escaped byte as its Windows-1252 character. Offsets stay the same. */
export function displayText(escaped: string): string {
  if (escaped.isWellFormed()) return escaped;
  return escaped.replace(ESCAPED_BYTES, (byte) => HIGH_HALF.charAt(byte.charCodeAt(0) - SURROGATE_BASE - 0x80));
}
