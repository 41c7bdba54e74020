// Writes a commit's files into a case's before/ and after/.
import { linkSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { git, NO_FETCH, splitNul } from "../../lib/work/git/git.ts";
import { type Commit, type History, readGit } from "./history.ts";

interface Blob {
  mode: string;
  id: string;
  /** NaN when the clone lacks it. */
  size: number;
  path: string;
}

export interface Trees {
  before: Blob[];
  after: Blob[];
  deleted: string[];
  /** How many unchanged files are not in `before`. */
  leftOut: number;
}

/** Where each content has been written, so that cases can share it. */
export type Written = Map<string, string>;

export const MAX_TREE = { bytes: 32 << 20, files: 5000 };
const MAX_UNCHANGED_FILE = 512 << 10;
const MAX_CHANGED_FILE = 4 << 20;
const [LINK, EXECUTABLE] = ["120000", "100755"];
/** git would refuse to check these out. */
const UNSAFE = /(^|\/)(\.{0,2}|\.git)(\/|$)/i;

/** Chooses a case's files, or gives nothing if those that change are too large. */
export async function treesOf(history: History, { id }: Commit): Promise<Trees | undefined> {
  const [old, now] = await Promise.all([blobsOf(history, `${id}^`), blobsOf(history, id)]);
  const differs = (blob: Blob, other: Map<string, Blob>): boolean =>
    other.get(blob.path)?.id !== blob.id || other.get(blob.path)?.mode !== blob.mode;
  const after = [...now.values()].filter((it) => differs(it, old));
  const before = [...old.values()].filter((it) => differs(it, now));
  const changed = [...before, ...after];
  let bytes = changed.reduce((sum, { size }) => sum + size, 0);
  if (!changed.every(({ size }) => size <= MAX_CHANGED_FILE) || bytes > MAX_TREE.bytes) return undefined;
  // A link cannot be copied over or replaced by copying, nor can a folder that becomes a file.
  const deleted = [
    ...before.filter(({ path, mode }) => !now.has(path) || [mode, now.get(path)?.mode].includes(LINK)),
    ...after.filter(({ path }) => before.some((it) => it.path.startsWith(`${path}/`))),
  ].map(({ path }) => path);
  const unchanged = [...old.values()].filter((it) => !differs(it, now) && it.size <= MAX_UNCHANGED_FILE);
  for (const blob of nearestFirst(unchanged, changed)) {
    if (before.length >= MAX_TREE.files || bytes + blob.size > MAX_TREE.bytes) break;
    before.push(blob);
    bytes += blob.size;
  }
  return { before, after, deleted, leftOut: old.size - before.length };
}

/** Files in the folders on the way to a changed one come first, since they hold the rules and the build's settings. */
function nearestFirst(blobs: Blob[], changed: Blob[]): Blob[] {
  const foldersOf = (path: string): string[] =>
    path.includes("/") ? [dirname(path), ...foldersOf(dirname(path))] : [];
  const onTheWay = new Set(changed.flatMap(({ path }) => foldersOf(path)));
  const ranked = blobs.map((blob) => {
    const folders = foldersOf(blob.path);
    const shared = folders.filter((it) => onTheWay.has(it)).length;
    return { blob, aside: Math.sign(folders.length - shared), shared, depth: folders.length };
  });
  return ranked.sort((a, b) => a.aside - b.aside || b.shared - a.shared || a.depth - b.depth).map(({ blob }) => blob);
}

async function blobsOf(history: History, revision: string): Promise<Map<string, Blob>> {
  const blobs = new Map<string, Blob>();
  for (const entry of splitNul(await readGit(history, ["ls-tree", "-r", "-z", "--long", "--full-tree", revision]))) {
    const [, mode = "", id = "", size, path = ""] = entry.match(/^(\d+) blob (\w+) +(\S+)\t(.*)$/s) ?? [];
    if (!UNSAFE.test(path)) blobs.set(path, { mode, id, size: Number(size), path });
  }
  return blobs;
}

/** Content that is in `written` becomes a hard link to that file. Gives what it wrote, by its path within `folder`. */
export async function writeTrees(history: History, trees: Trees, folder: string, written: Written): Promise<Written> {
  const keyOf = ({ mode, id }: Blob): string => `${mode} ${id}`;
  const all = (["before", "after"] as const).flatMap((side) =>
    trees[side].map((blob) => ({ ...blob, path: join(side, blob.path) })),
  );
  const contents = await contentsOf(
    history,
    all.filter((it) => !written.has(keyOf(it))),
  );
  const fresh: Written = new Map();
  // Every folder is made before any symbolic link, so that nothing is written through one.
  for (const { path } of all) mkdirSync(dirname(join(folder, path)), { recursive: true });
  for (const blob of all) {
    const [path, twin, content = ""] = [join(folder, blob.path), written.get(keyOf(blob)), contents.get(blob.id)];
    if (twin) linkSync(twin, path);
    else if (blob.mode === LINK) symlinkSync(content, path);
    else {
      writeFileSync(path, content, { flag: "wx", mode: blob.mode === EXECUTABLE ? 0o755 : 0o644 });
      fresh.set(keyOf(blob), blob.path);
    }
  }
  return fresh;
}

/** The bytes as they are stored: a checkout would run the repository's filters, and an archive leaves files out. */
async function contentsOf({ gitDir, signal }: History, blobs: Blob[]): Promise<Map<string, Buffer>> {
  const input = blobs.map(({ id }) => `${id}\n`).join("");
  const options = { env: NO_FETCH, signal, input, firstBytes: 2 * MAX_TREE.bytes, encoding: "latin1" } as const;
  const stdout = Buffer.from(await git(gitDir, ["--git-dir=.", "cat-file", "--batch"], options), "latin1");
  let end = -1;
  return new Map(
    blobs.map(({ id, size }) => {
      const start = stdout.indexOf("\n", end + 1) + 1;
      end = start + size;
      return [id, stdout.subarray(start, end)];
    }),
  );
}
