// The secret values that this computer holds: in the environment, in our logins and pi's, and in the project's files.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isSecretFile, isSecretPath } from "../../base/secrets/files.ts";
import { type KnownValue, secretsInFile, secretsInStore, secretsUnder } from "../../base/secrets/values.ts";
import { projectOf } from "../sandbox/project.ts";
import { loginFiles, probeSessionsFolder } from "./logins.ts";

const MAX_DEPTH = 4;
const MAX_FOLDERS = 1000;
const MAX_FILE_BYTES = 1 << 20;
/** A browser's local storage may be larger than any file of settings. */
const MAX_STORE_BYTES = 32 << 20;
const MAX_VALUES_PER_FILE = 500;
const NOT_THE_PROJECTS = /^(\.git|node_modules|vendor|\.?venv|target|dist|build|\.next|\.cache|__pycache__)$/;
/** What stands in these is a secret only now and then, and the rest would be taken for one. */
const NO_SETTINGS = /_history$|known_hosts$|authorized_keys2?$|\.pub$/;

/** Reads a file or a folder again only when it has changed. */
class ByStamp<T> {
  readonly #entries = new Map<string, { stamp: string; value: T }>();

  get(path: string, read: (size: number) => T): T | undefined {
    try {
      const { size, mtimeMs, ctimeMs, ino } = statSync(path);
      const stamp = `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
      if (this.#entries.get(path)?.stamp !== stamp) this.#entries.set(path, { stamp, value: read(size) });
      return this.#entries.get(path)?.value;
    } catch {
      // What we cannot read, our features cannot send either.
      return undefined;
    }
  }
}

export class KnownValues {
  readonly #listings = new ByStamp<{ files: string[]; folders: string[] }>();
  readonly #files = new ByStamp<KnownValue[]>();
  #environment = { text: "", values: [] as KnownValue[] };

  /** A list for each source. A source that has not changed gives the very list that it gave before. */
  read(folders: Iterable<string>): KnownValue[][] {
    const jars = (this.#listing(probeSessionsFolder())?.folders ?? []).map((folder) =>
      join(folder, "credentials.json"),
    );
    const inProjects = [...new Set([...folders].map(projectOf))].flatMap((root) => this.#secretFiles(root));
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

  /** Level by level, so that the limit leaves out the deepest folders. */
  #secretFiles(root: string): string[] {
    const files: string[] = [];
    let [level, left] = [[root], MAX_FOLDERS];
    for (let depth = 0; depth <= MAX_DEPTH; depth++) {
      const listings = level.slice(0, left).flatMap((folder) => this.#listing(folder) ?? []);
      left -= listings.length;
      files.push(...listings.flatMap((it) => it.files));
      level = listings.flatMap((it) => it.folders);
    }
    return files;
  }

  #listing(folder: string): { files: string[]; folders: string[] } | undefined {
    return this.#listings.get(folder, () => {
      const entries = readdirSync(folder, { withFileTypes: true });
      const paths = (some: typeof entries): string[] => some.map(({ name }) => join(folder, name));
      return {
        files: paths(entries.filter((it) => !it.isDirectory() && isSecretPath(it.name) && !NO_SETTINGS.test(it.name))),
        folders: paths(entries.filter((it) => it.isDirectory() && !NOT_THE_PROJECTS.test(it.name))),
      };
    });
  }
}

function secretsInProjectFile(path: string, text: string): KnownValue[] {
  return isSecretFile(path, () => text) ? secretsInFile(basename(path), text) : [];
}

function secretsInLogins(path: string, text: string): KnownValue[] {
  return secretsInStore(`a login in ${basename(path)}`, text);
}
