// Takes a snapshot of the files outside the scope, and compares two snapshots. git has the content of clean files, so
// only the other files are read.
import { type Dirent, existsSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";
import { tryLstat } from "../../lib/base/paths.ts";
import { git } from "../../lib/work/git/git.ts";
import { isProtectedName } from "./scope.ts";
import { type Blob, pathsChangedBetween, type Status, statusOf } from "./status.ts";

/** A file as it was. One that was not there has neither `copy` nor `blob`, and an empty stamp. */
export interface FileState {
  /** Changes whenever the file does. Absent for a file that git reported as clean. */
  stamp?: string;
  copy?: { mode: number; link: boolean; bytes: Buffer };
  blob?: Blob;
}

export interface Snapshot {
  status?: Status;
  files: Map<string, FileState>;
  /** Folders that were not looked into. */
  skipped: string[];
}

export interface WatchedTree {
  root: string;
  outside(path: string): boolean;
  isJunk(path: string): boolean;
}

export interface Change {
  path: string;
  how: "created" | "changed" | "deleted";
  earlier: FileState;
}

const MAX_COPY_BYTES = { file: 16 << 20, all: 128 << 20 };
const MAX_WALKED = { ignored: 2000, noGit: 50_000 };
const CACHE_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];
const SUBMODULE = "160000";
const ABSENT: FileState = { stamp: "" };

export function stampOf(stats: Stats | undefined): string {
  return !stats || stats.isDirectory() ? "" : [stats.ino, stats.mode, stats.size, stats.mtimeMs, stats.ctimeMs].join();
}

/** Copies from the `last` snapshot are reused for files that have not changed since. */
export async function takeSnapshot(watched: WatchedTree, last?: Snapshot): Promise<Snapshot> {
  const { root, outside, isJunk } = watched;
  const status = existsSync(join(root, ".git")) ? await statusOf(root) : undefined;
  const skipped: string[] = [];
  const paths: string[] = [];
  const walkInto = (folder: string, limit: number): boolean => {
    const found = walk(watched, folder, limit, skipped);
    for (const path of found ?? []) paths.push(path);
    if (!found) skipped.push(folder);
    return found !== undefined;
  };
  if (!status && !walkInto("", MAX_WALKED.noGit)) {
    throw new Error(
      `${root} is no git repository and has over ${MAX_WALKED.noGit} files. Run \`git init\` or \`/scope off\`.`,
    );
  }
  for (const [path, blob] of status?.dirty ?? []) {
    if (path.endsWith("/") || blob?.mode === SUBMODULE) walkInto(path.replace(/\/?$/, "/"), MAX_WALKED.ignored);
    else paths.push(path);
  }
  for (const path of status?.ignored ?? []) {
    if (isJunk(path)) skipped.push(path);
    else if (path.endsWith("/")) walkInto(path, MAX_WALKED.ignored);
    else paths.push(path);
  }
  const files = new Map<string, FileState>();
  let room = MAX_COPY_BYTES.all;
  for (const path of paths.filter(outside)) {
    const stats = tryLstat(join(root, path));
    const stamp = stampOf(stats);
    const known = last?.files.get(path);
    const fits = stats && stamp && stats.size <= Math.min(room, MAX_COPY_BYTES.file);
    const copy = fits ? (known?.stamp === stamp && known.copy) || copyOf(join(root, path), stats) : undefined;
    room -= copy?.bytes.length ?? 0;
    files.set(path, { stamp, copy });
  }
  return { status, files, skipped };
}

/** The files in a folder that git does not list. Gives nothing if there are more than `limit`. */
function walk({ root, isJunk }: WatchedTree, start: string, limit: number, skipped: string[]): string[] | undefined {
  const found: string[] = [];
  const folders = [start];
  for (const folder of folders) {
    const entries = folder.endsWith("__pycache__/") ? undefined : entriesOf(join(root, folder));
    if (!entries || (folder && entries.some(({ name }) => CACHE_MARKS.includes(name)))) {
      skipped.push(folder);
      continue;
    }
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? "/" : "");
      if (isProtectedName(entry.name) || isJunk(path)) skipped.push(path);
      else (entry.isDirectory() ? folders : found).push(path);
    }
    if (found.length + folders.length > limit) return undefined;
  }
  return found;
}

function entriesOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined;
  }
}

/** A file that cannot be read is still watched, by its stamp. */
function copyOf(path: string, stats: Stats): FileState["copy"] {
  const link = stats.isSymbolicLink();
  if (!link && !stats.isFile()) return undefined;
  try {
    return { mode: stats.mode, link, bytes: link ? readlinkSync(path, "buffer") : readFileSync(path) };
  } catch {
    return undefined;
  }
}

export async function changesBetween(
  { root, outside }: WatchedTree,
  before: Snapshot,
  after: Snapshot,
): Promise<Change[]> {
  // A command may commit what it changed, or check out another branch, and leave a clean tree.
  const moved = after.status
    ? await pathsChangedBetween(root, before.status?.head, after.status.head)
    : new Map<string, Blob>();
  const inHead = new Map([...(after.status?.dirty ?? []), ...moved]);
  const submodules = [...inHead].flatMap(([path, blob]) =>
    blob?.mode === SUBMODULE && !before.status?.dirty.has(path) ? [`${path}/`] : [],
  );
  const unseen = new Set([...before.skipped, ...submodules]);
  const wasUnseen = (path: string): boolean =>
    unseen.has(path) || [...path.matchAll(/\//g)].some(({ index }) => unseen.has(path.slice(0, index + 1)));
  const changes: Change[] = [];
  for (const path of new Set([...before.files.keys(), ...after.files.keys(), ...moved.keys()])) {
    const blob = inHead.get(path);
    const earlier = before.files.get(path) ?? (blob ? { blob } : wasUnseen(path) ? undefined : ABSENT);
    if (!earlier || blob?.mode === SUBMODULE || !outside(path)) continue;
    const now = after.files.get(path) ?? { stamp: stampOf(tryLstat(join(root, path))) };
    if (earlier.stamp === now.stamp || isSameCopy(earlier, now, join(root, path))) continue;
    changes.push({ path, earlier, how: now.stamp === "" ? "deleted" : earlier.stamp === "" ? "created" : "changed" });
  }
  const same = await sameAsCommitted(root, changes);
  const inside = (await Promise.all(submodules.map((folder) => changedInside(root, folder))))
    .flat()
    .filter(outside)
    .map((path): Change => ({ path, how: "changed", earlier: {} }));
  return [...changes.filter(({ path }) => !same.has(path)), ...inside];
}

/** A submodule that was clean: its dirty files, or itself if it has only moved to another commit. */
async function changedInside(root: string, folder: string): Promise<string[]> {
  const dirty = existsSync(join(root, folder, ".git")) ? [...(await statusOf(join(root, folder))).dirty.keys()] : [];
  return dirty.length > 0 ? dirty.map((path) => folder + path) : [folder];
}

function isSameCopy({ copy }: FileState, now: FileState, path: string): boolean {
  const stats = copy && !now.copy ? tryLstat(path) : undefined;
  const present = now.copy ?? (stats && stats.size === copy?.bytes.length ? copyOf(path, stats) : undefined);
  return copy !== undefined && copy.mode === present?.mode && copy.bytes.equals(present.bytes);
}

/** `git reset --soft` and `git rm --cached` make files dirty without touching them. */
async function sameAsCommitted(root: string, changes: Change[]): Promise<Set<string>> {
  const files = changes.filter(({ path, earlier: { blob } }) => {
    const stats = blob && tryLstat(join(root, path));
    return stats?.isFile() && blob?.mode === (stats.mode & 0o100 ? "100755" : "100644");
  });
  if (files.length === 0) return new Set();
  const quoted = (path: string): string => path.replace(/["\\\n\r]/g, (char) => JSON.stringify(char).slice(1, -1));
  const input = files.map(({ path }) => `"${quoted(path)}"\n`).join("");
  const ids = (await git(root, ["hash-object", "--stdin-paths"], { input })).split("\n");
  return new Set(files.filter(({ earlier }, at) => earlier.blob?.id === ids[at]).map(({ path }) => path));
}
