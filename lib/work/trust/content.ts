// The SHA-256 of a project's resources, and what differs between two of them.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join, relative } from "node:path";
import { realPath } from "../../base/paths.ts";
import { resourcesOf } from "./resources.ts";

const MAX_ENTRIES = 50_000;
const MAX_BYTES = 2 ** 30;
/** A file this young can change again within one tick of the file system's clock. */
const SETTLED_MS = 2000;
/** Written by merely using a project, and never loaded by pi. */
const NOISE = /\/(\.git|\.DS_Store|__pycache__\/[^/]+\.pyc)$/;

export interface Content {
  sha256: string;
  /** Each file's SHA-256, by its path from the project. */
  files: Record<string, string>;
}

export interface Change {
  path: string;
  kind: "added" | "changed" | "removed";
}

/** Lets repeated calls skip reading files whose inode, size and times are the same. */
export type HashCache = Map<string, { stamp: string; sha256: string }>;

export function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

/** Follows links, as pi does. Throws where a resource is unreadable or a limit is passed. */
export function contentOf(cwd: string, cache: HashCache = new Map()): Content {
  const project = realPath(cwd);
  const found = new Map<string, Stats | string>();
  const folders = new Set<string>();
  let [entries, bytes] = [0, 0];
  const visit = (path: string): void => {
    const stats = statOf(path);
    if (!stats || found.has(path)) return;
    if (stats.isFile()) {
      bytes += stats.size;
      found.set(path, stats);
    }
    if (++entries > MAX_ENTRIES || bytes > MAX_BYTES) {
      throw new Error(`Its resources pass the limit of 50,000 files or 1 GB at ${path}.`);
    }
    if (!stats.isDirectory()) return;
    const real = realPath(path);
    if (folders.has(real)) {
      if (real !== path) found.set(path, relative(project, real));
      return;
    }
    folders.add(real);
    for (const name of readdirSync(path).sort()) {
      const child = join(path, name);
      if (!NOISE.test(child) || (name !== ".git" && statOf(child)?.isDirectory())) visit(child);
    }
  };
  for (const path of resourcesOf(project)) visit(path);
  const hashes = [...found].map(([path, it]): [string, string] => [
    relative(project, path),
    typeof it === "string" ? sha256(`link to ${it}`) : hashFile(path, it, cache),
  ]);
  hashes.sort(([a], [b]) => (a < b ? -1 : 1));
  return { sha256: sha256(JSON.stringify(hashes)), files: Object.fromEntries(hashes) };
}

export function changesBetween(before: Content, after: Content): Change[] {
  const [old, now] = [new Map(Object.entries(before.files)), new Map(Object.entries(after.files))];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((path) => old.get(path) !== now.get(path))
    .sort()
    .map((path) => ({ path, kind: !old.has(path) ? "added" : now.has(path) ? "changed" : "removed" }));
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    // pi finds nothing at such a path either.
    if (/^(ENOTDIR|ELOOP|EACCES)$/.test(`${(error as NodeJS.ErrnoException).code}`)) return undefined;
    throw error;
  }
}

function hashFile(path: string, { ino, size, mtimeMs, ctimeMs }: Stats, cache: HashCache): string {
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  const known = cache.get(path);
  if (known?.stamp === stamp) return known.sha256;
  const hash = sha256(readFileSync(path));
  if (Date.now() - ctimeMs > SETTLED_MS) cache.set(path, { stamp, sha256: hash });
  return hash;
}
