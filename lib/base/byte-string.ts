// File names that need not be UTF-8. They compare, sort, split at "/" and go into JSON like any string.

/** One character for each byte. git's runner gives this form with `encoding: "latin1"`. */
export type ByteString = string & { readonly byteString: unique symbol };

export function toByteString(value: string | Buffer): ByteString {
  return Buffer.from(value).toString("latin1") as ByteString;
}

/** For a string that has one character for each byte already, such as a part of another byte string. */
export function asByteString(latin1: string): ByteString {
  return latin1 as ByteString;
}

export function bytesOf(value: ByteString): Buffer {
  return Buffer.from(value, "latin1");
}

/** For display only: a byte that is not UTF-8 becomes U+FFFD. Terminal escapes are still in it. */
export function textOf(value: ByteString): string {
  return bytesOf(value).toString();
}

/** The path to give to `node:fs`, for a path inside an ordinary folder. */
export function fsPath(folder: string, path: ByteString): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), bytesOf(path)]);
}
