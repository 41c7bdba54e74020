// The secret values that this computer holds: in the environment, in our logins and pi's, and in the project's files.
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isSecretFile } from "../../base/secrets/files.ts";
import { type KnownValue, secretsInFile, secretsInStore, secretsUnder } from "../../base/secrets/values.ts";
import { projectOf } from "../sandbox/project.ts";
import { loginFiles, probeSessionsFolder } from "./logins.ts";
import { cookieJars, type Listing, listFolder, secretFiles } from "./sources.mjs";

const MAX_FILE_BYTES = 1 << 20;
/** A browser's local storage may be larger than any file of settings. */
const MAX_STORE_BYTES = 32 << 20;
const MAX_VALUES_PER_FILE = 500;
/** The longest step of a file system's clock: of one that keeps fractions of a second, and of one that does not. */
const TICK_MS = { fine: 50, coarse: 2050 };

/**
 * Reads a file or a folder again only when it may have changed. A second change within one tick of the clock leaves the
 * same stamp, so a stamp counts only if its tick was over at the reading.
 */
class ByStamp<T> {
  readonly #entries = new Map<string, { stamp?: string; value: T }>();

  get(path: string, read: (size: number) => T): T | undefined {
    try {
      const now = Date.now();
      const { size, mtimeMs, ctimeMs, ino } = statSync(path);
      const stamp = `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
      const known = this.#entries.get(path);
      if (known?.stamp === stamp) return known.value;
      const fresh = read(size);
      const value = known && isDeepStrictEqual(known.value, fresh) ? known.value : fresh;
      const changed = Math.max(mtimeMs, ctimeMs);
      const isOver = now - changed > (changed % 1000 === 0 ? TICK_MS.coarse : TICK_MS.fine);
      this.#entries.set(path, { stamp: isOver ? stamp : undefined, value });
      return value;
    } catch {
      // What we cannot read, our features cannot send either.
      return undefined;
    }
  }
}

export class KnownValues {
  readonly #listings = new ByStamp<Listing>();
  readonly #files = new ByStamp<KnownValue[]>();
  #environment = { text: "", values: [] as KnownValue[] };

  /** A list for each source. A source that has not changed gives the very list that it gave before. */
  read(folders: Iterable<string>): KnownValue[][] {
    const list = (folder: string): Listing | undefined => this.#listings.get(folder, () => listFolder(folder));
    const jars = cookieJars(probeSessionsFolder(), list);
    const inProjects = [...new Set([...folders].map(projectOf))].flatMap((root) => secretFiles(root, list));
    return [
      this.#inEnvironment(),
      ...[...loginFiles(), ...jars].map((path) => this.#inFile(path, MAX_STORE_BYTES, secretsInLogins)),
      ...inProjects.map((path) => this.#inFile(path, MAX_FILE_BYTES, secretsInProjectFile)),
    ].filter((values): values is KnownValue[] => values !== undefined && values.length > 0);
  }

  #inEnvironment(): KnownValue[] {
    const variables = Object.entries(process.env);
    const text = variables.join("\0");
    if (text !== this.#environment.text)
      this.#environment = { text, values: variables.flatMap(([name, value = ""]) => secretsUnder(name, value)) };
    return this.#environment.values;
  }

  #inFile(path: string, limit: number, parse: (path: string, text: string) => KnownValue[]): KnownValue[] | undefined {
    return this.#files.get(path, (size) =>
      size === 0 || size > limit ? [] : parse(path, readFileSync(path, "utf8")).slice(0, MAX_VALUES_PER_FILE),
    );
  }
}

function secretsInProjectFile(path: string, text: string): KnownValue[] {
  return isSecretFile(path, () => text) ? secretsInFile(basename(path), text) : [];
}

function secretsInLogins(path: string, text: string): KnownValue[] {
  return secretsInStore(`a login in ${basename(path)}`, text);
}
