// JSON files in DATA: versioned, written atomically under a lock, never overwritten when unreadable.
import { readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import type { Static, TObject } from "typebox";
import { Value } from "typebox/value";
import writeFileAtomic from "write-file-atomic";
import { isRecord } from "../base/schema.ts";
import { messageOf } from "../base/text.ts";
import { decodeUtf8 } from "../base/utf8.ts";

export interface Store<S extends TObject> {
  path: string;
  version: number;
  /** Keys that it does not name are kept. */
  schema: S;
  empty: () => Static<S>;
}

// The retries together last longer than it takes for the lock of a killed pi to go stale.
const LOCK = { realpath: false, stale: 5000, retries: { retries: 200, factor: 1.2, minTimeout: 5, maxTimeout: 100 } };

export async function readStore<S extends TObject>(store: Store<S>): Promise<Static<S>> {
  return readStoreSync(store);
}

export function readStoreSync<S extends TObject>(store: Store<S>): Static<S> {
  const unreadable = (why: string, fix = "Mend it or move it away", cause?: unknown): Error =>
    new Error(`${store.path} cannot be read: ${why}. ${fix}; it was left as it is.`, { cause });
  let bytes: Buffer;
  try {
    bytes = readFileSync(store.path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return store.empty();
    throw unreadable(messageOf(error), undefined, error);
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
    throw unreadable(`it has format ${data.version} and this release knows ${store.version}`, "Update pi-drydock");
  }
  if (Value.Check(store.schema, data)) return data;
  const [first] = Value.Errors(store.schema, data);
  throw unreadable(`${first?.instancePath || "its content"} ${first?.message}`);
}

/** Lets `change` alter the latest content in place, and saves it. Other pi processes wait their turn. */
export async function updateStore<S extends TObject, T>(store: Store<S>, change: (data: Static<S>) => T): Promise<T> {
  await mkdir(dirname(store.path), { recursive: true, mode: 0o700 });
  const release = await lock(store.path, { ...LOCK, onCompromised: () => {} });
  try {
    const data = await readStore(store);
    const result = await change(data);
    await writePrivate(store.path, `${JSON.stringify({ version: store.version, ...data }, null, 2)}\n`);
    return result;
  } finally {
    await release().catch(() => {});
  }
}

/** Writes a whole file or none of it, readable by the user alone. */
export function writePrivate(path: string, text: string): Promise<void> {
  return writeFileAtomic(path, text, { mode: 0o600 });
}
