// Stores with an entry for each repository, in the format of the pi-tian packages. People edit them by hand.
import { homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import { type TObject, Type } from "typebox";
import { type Fields, field, keyOf } from "../../base/fields.ts";
import { realPath, shortPath } from "../../base/paths.ts";
import { isRecord } from "../../base/schema.ts";
import { messageOf, oneLine } from "../../base/text.ts";
import { dataPath } from "../../host/data-path.ts";
import type { Dock } from "../../session/dock.ts";
import { readStoreSync, type Store, updateStore } from "../../session/store.ts";
import { type Roots, rootsOf } from "./root.ts";

export interface RepoStore<T> {
  /** Its folder in DATA. */
  folder: string;
  /** Reads one entry, or throws what is wrong with it. */
  parse(entry: Fields): T;
}

/** A field outside `repos`, read by `parse`. */
export function readSetting<T>(store: RepoStore<unknown>, name: string, parse: (value: unknown) => T): T {
  const value = field(readStoreSync(fileOf(store)), name);
  return withErrorLocation(store, name, () => parse(value));
}

/** The entry of the repository that contains `cwd`. A mistake in another repository's entry is ignored. */
export async function readEntry<T>(dock: Dock, store: RepoStore<T>, cwd: string): Promise<T | undefined> {
  const repos = reposIn(store, readStoreSync(fileOf(store)));
  if (Object.keys(repos).length === 0) return undefined;
  const [key] = keysFor(repos, await rootsOf(dock, cwd));
  return key === undefined ? undefined : parseEntry(store, key, repos[key]);
}

/** Sets these fields of the repository's entry and keeps its others. Gives the repository's name for the screen. */
export async function writeEntry(dock: Dock, store: RepoStore<unknown>, cwd: string, fields: Fields): Promise<string> {
  const roots = await rootsOf(dock, cwd);
  await updateStore(fileOf(store), (data) => {
    const repos = reposIn(store, data);
    const [old] = removeEntries(repos, roots);
    const entry: Fields = isRecord(old) ? old : {};
    const changes = {
      name: field(entry, "name") ?? basename(roots[0]),
      ...fields,
      updatedAt: new Date().toISOString(),
    };
    for (const [name, value] of Object.entries(changes)) entry[keyOf(entry, name)] = value;
    repos[roots[0]] = entry;
  });
  return label(roots[0]);
}

/** Removes the repository's entry, even a faulty one. If it has no entry, no file is created or changed. */
export async function removeEntry(
  dock: Dock,
  store: RepoStore<unknown>,
  cwd: string,
): Promise<{ repo: string; removed: boolean }> {
  const roots = await rootsOf(dock, cwd);
  const removed = keysFor(reposIn(store, readStoreSync(fileOf(store))), roots).length > 0;
  if (removed) await updateStore(fileOf(store), (data) => removeEntries(reposIn(store, data), roots));
  return { repo: label(roots[0]), removed };
}

/** A line for each repository, with `*` at the one around `cwd`. */
export async function listEntries<T>(
  dock: Dock,
  store: RepoStore<T>,
  cwd: string,
  describe: (entry: T) => string,
): Promise<string[]> {
  const repos = reposIn(store, readStoreSync(fileOf(store)));
  const [here] = keysFor(repos, await rootsOf(dock, cwd));
  return Object.keys(repos)
    .sort()
    .map((key) => {
      const lead = `${key === here ? "*" : "-"} ${label(key)}`;
      try {
        return `${lead}: ${describe(parseEntry(store, key, repos[key]))}`;
      } catch (error) {
        return `${lead}: ${messageOf(error)}`;
      }
    });
}

function fileOf({ folder }: RepoStore<unknown>): Store<TObject> {
  return { path: dataPath(folder, "config.json"), version: 1, schema: Type.Object({}), empty: () => ({}) };
}

function label(root: string): string {
  return oneLine(shortPath(root), 300);
}

/** The store's own `repos` object, so that changing it changes `data`. */
function reposIn(store: RepoStore<unknown>, data: Fields): Fields {
  const key = keyOf(data, "repos");
  data[key] ??= {};
  return withErrorLocation(store, "repos", () => asFields(data[key]));
}

function parseEntry<T>(store: RepoStore<T>, key: string, entry: unknown): T {
  return withErrorLocation(store, `the entry for ${label(key)}`, () => store.parse(asFields(entry)));
}

function asFields(value: unknown): Fields {
  if (!isRecord(value)) throw new Error("it must be an object");
  return value;
}

function withErrorLocation<T>(store: RepoStore<unknown>, part: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Error(`In ${fileOf(store).path}, ${part} is wrong: ${messageOf(error)}. Mend it; it was left as it is.`, {
      cause: error,
    });
  }
}

/**
 * The keys that name this repository, including spellings with `~`, a link or a final slash. The exact path comes
 * first.
 */
function keysFor(repos: Fields, roots: Roots): string[] {
  const names = (key: string): boolean => {
    const path = key.trim().replace(/^~(?=\/|$)/, () => homedir());
    return isAbsolute(path) && roots.includes(realPath(path));
  };
  return Object.keys(repos)
    .filter(names)
    .sort((a, b) => Number(b === roots[0]) - Number(a === roots[0]));
}

function removeEntries(repos: Fields, roots: Roots): unknown[] {
  return keysFor(repos, roots).map((key) => {
    const entry = repos[key];
    delete repos[key];
    return entry;
  });
}
