// JSON files in DATA: versioned, written atomically under a lock, never overwritten when unreadable.
import { chmodSync, readFileSync, statSync } from "node:fs";
import type { Static, TObject } from "typebox";
import { Value } from "typebox/value";
import { lockPath } from "../base/lock.ts";
import { realPath } from "../base/paths.ts";
import { moveIfFree, writeWholeFile } from "../base/replace-file.ts";
import { isRecord } from "../base/schema.ts";
import { messageOf } from "../base/text.ts";
import { decodeUtf8 } from "../base/utf8.ts";

export interface Store<S extends TObject> {
  path: string;
  version: number;
  /** Keys that it does not name are kept. */
  schema: S;
  empty: () => Static<S>;
  /** It holds only what can be found again. When damaged it reads as empty, and the next update sets the file aside. */
  isIndex?: boolean;
  /** Users also write it by hand, with whatever mode their editor gives. Reading it makes it private. */
  holdsLogins?: boolean;
}

export async function readStore<S extends TObject>(store: Store<S>): Promise<Static<S>> {
  return readStoreSync(store);
}

export function readStoreSync<S extends TObject>(store: Store<S>): Static<S> {
  if (store.holdsLogins) makePrivate(store.path);
  return isDamagedIndex(store) ? store.empty() : readStrictly(store);
}

function makePrivate(path: string): void {
  try {
    const entry = statSync(path);
    if (entry.isFile() && entry.mode & 0o077) chmodSync(path, entry.mode & 0o600);
  } catch {
    // It is missing, another user's or on a read-only disk. The read reports what matters of that.
  }
}

/** A file of a newer release, or one that cannot be opened, is not damaged. */
function isDamagedIndex<S extends TObject>(store: Store<S>): boolean {
  try {
    if (store.isIndex) readStrictly(store);
    return false;
  } catch (error) {
    return !(error as { intact?: boolean }).intact;
  }
}

function readStrictly<S extends TObject>(store: Store<S>): Static<S> {
  const unreadable = (why: string, fix = "Mend it or move it away", cause?: unknown): Error =>
    new Error(`${store.path} cannot be read: ${why}. ${fix}; it was left as it is.`, { cause });
  let bytes: Buffer;
  try {
    bytes = readFileSync(store.path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return store.empty();
    throw Object.assign(unreadable(messageOf(error), undefined, error), { intact: true });
  }
  const text = decodeUtf8(bytes, store.path);
  if (text.trim() === "") return store.empty();
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    // V8 quotes the text around a syntax error, which may be a password. So the quote is removed, and the error is not
    // kept as the cause.
    throw unreadable(messageOf(error).replace(/^.*" ?(\.\.\.)? is not valid JSON$/s, "it is not valid JSON"));
  }
  if (isRecord(data) && Number(data.version) > store.version) {
    const why = `it has format ${data.version} and this release knows ${store.version}`;
    throw Object.assign(unreadable(why, "Update pi-drydock"), { intact: true });
  }
  if (Value.Check(store.schema, data)) return data;
  const [first] = Value.Errors(store.schema, data);
  throw unreadable(`${first?.instancePath || "its content"} ${first?.message}`);
}

/** Lets `change` alter the latest content in place, and saves it. Other pi processes wait their turn. */
export async function updateStore<S extends TObject, T>(store: Store<S>, change: (data: Static<S>) => T): Promise<T> {
  const release = await lockPath(`${store.path}.lock`, "/");
  try {
    if (isDamagedIndex(store)) moveIfFree(realPath(store.path), `${realPath(store.path)}.damaged-${Date.now()}`);
    const data = await readStore(store);
    const result = await change(data);
    await writePrivate(store.path, `${JSON.stringify({ version: store.version, ...data }, null, 2)}\n`);
    return result;
  } finally {
    release();
  }
}

/** Writes a whole file or none of it, readable by the user alone. */
export async function writePrivate(path: string, text: string): Promise<void> {
  writeWholeFile(path, text);
}
