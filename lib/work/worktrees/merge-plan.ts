// Works out what a lane's merge changes in the user's files. git makes the three-way merge, but each file that takes
// part is given to it as the bytes on disk: git's own view lacks what a clean filter drops, and ignored files.
import { asByteString, type ByteString, toByteString } from "../../base/byte-string.ts";
import { oneLine } from "../../base/text.ts";
import { ABSENT, type Change, type Found, look, type Wanted } from "../files/state.ts";
import { type GitOptions, git, splitNul, tryGit } from "../git/git.ts";
import { commitTree, withPresentFiles } from "../git/snapshot.ts";
import { lineEndingOf, readContent, withLineEnding } from "./merge-content.ts";
import { type Blob, type Entry, EXECUTABLE, LINK, MergeStore, PLAIN, RENAME_LIMIT, SUBMODULE } from "./merge-store.ts";

export const MERGE_NEEDS_GIT = "2.38";

export interface MergeRequest {
  root: string;
  laneRoot: string;
  /** What the lane started from, and what it is now. */
  base: string;
  tree: string;
  signal?: AbortSignal;
}

export interface MergePlan {
  changes: Change[];
  /** Set if the lane cannot be merged. git names no file for some conflicts between renamed folders. */
  conflicts?: ByteString[];
}

interface Tree {
  id: string;
  entries: Map<ByteString, Entry>;
}

/** One of the user's paths: what is on disk, and how it goes into the merge. */
interface Own {
  state: Found | Wanted;
  blob?: Blob;
}

type Blobs = Map<ByteString, Blob | undefined>;

/** Renormalising would run the clean filters after all. The others are git's defaults. */
const SETTINGS = [
  "merge.renormalize=false",
  "merge.renames=true",
  `merge.renameLimit=${RENAME_LIMIT}`,
  "merge.directoryRenames=conflict",
];

export function planMerge(request: MergeRequest): Promise<MergePlan> {
  const { root, laneRoot, signal } = request;
  return withPresentFiles(root, { take: "small files", scratchObjects: true, signal }, async ({ env, scratch }) => {
    const store = new MergeStore(root, scratch, { env, signal });
    const read = async (id: string): Promise<Tree> => ({ id, entries: await store.entries(id) });
    const [base, lane] = [await read(request.base), await read(request.tree)];
    const present = await read(await git(root, ["write-tree"], { env, signal }));
    const oldNames = await store.renames(base.id, lane.id);
    const paths = new Set(differences(base, lane));
    for (;;) {
      const own = await usersFiles(store, root, present, [...paths]);
      const ownOf = (path: ByteString): Own | undefined => own.get(oldNames.get(path) ?? path);
      const before = await blobsOf(store, base, [...paths]);
      const after: Blobs = new Map();
      for (const path of paths) {
        const entry = lane.entries.get(path);
        const bytes = entry && (readContent(laneRoot, path, look(laneRoot, path)) ?? (await store.bytesOf(entry.id)));
        after.set(path, entry && bytes && { mode: entry.mode, bytes });
      }
      await useUsersLineEndings(store, { base, lane, before, after, oldNames, ownOf });
      const users: Blobs = new Map([...own].map(([path, { blob }]) => [path, blob]));
      const ours = await read(await store.treeWith(present.id, users));
      const sides = [await store.treeWith(base.id, before), ours.id, await store.treeWith(lane.id, after)] as const;
      const { tree, conflicts } = await mergeTrees(root, sides, { env, signal });
      if (conflicts) return { changes: [], conflicts };
      const merged = await read(tree);
      const changed = differences(ours, merged);
      if (changed.some((path) => !paths.has(path))) {
        // The user has renamed a file that the lane changed. The new name must take part with its real bytes too.
        for (const path of changed) paths.add(path);
        continue;
      }
      const changes: Change[] = [];
      for (const path of changed) {
        const entry = merged.entries.get(path);
        const blob = entry && { mode: entry.mode, bytes: await store.bytesOf(entry.id) };
        changes.push({ path, from: own.get(path)?.state ?? ABSENT, to: blob ? wanted(blob, ownOf(path)) : ABSENT });
      }
      return { changes };
    }
  });
}

function differences(a: Tree, b: Tree): ByteString[] {
  return [...new Set([...a.entries.keys(), ...b.entries.keys()])].filter((path) => {
    const [x, y] = [a.entries.get(path), b.entries.get(path)];
    return (x?.id !== y?.id || x?.mode !== y?.mode) && x?.mode !== SUBMODULE && y?.mode !== SUBMODULE;
  });
}

async function blobsOf(store: MergeStore, { id, entries }: Tree, paths: ByteString[]): Promise<Blobs> {
  const files = await store.checkedOut(
    id,
    paths.filter((path) => entries.has(path)),
  );
  return new Map(
    paths.map((path) => {
      const [mode, bytes] = [entries.get(path)?.mode, files.get(path)];
      return [path, mode && bytes ? { mode, bytes } : undefined];
    }),
  );
}

async function usersFiles(
  store: MergeStore,
  root: string,
  present: Tree,
  paths: ByteString[],
): Promise<Map<ByteString, Own>> {
  const own = new Map<ByteString, Own>();
  for (const path of paths) {
    const found = look(root, path);
    const bytes = readContent(root, path, found);
    if (bytes && found.kind === "file") {
      // git's mode comes first, since a file system may show every file as executable, or a link as a plain file.
      const mode = present.entries.get(path)?.mode ?? (found.mode & 0o100 ? EXECUTABLE : PLAIN);
      own.set(path, { state: { kind: "file", mode: found.mode, bytes }, blob: { mode, bytes } });
    } else own.set(path, { state: found, blob: bytes && { mode: LINK, bytes } });
  }
  // A file outside a sparse checkout is missing, and yet not deleted.
  const missing = paths.filter((path) => own.get(path)?.state.kind === "absent");
  for (const [path, blob] of await blobsOf(store, present, missing)) own.set(path, { state: ABSENT, blob });
  return own;
}

interface Sides {
  base: Tree;
  lane: Tree;
  before: Blobs;
  after: Blobs;
  oldNames: Map<ByteString, ByteString>;
  ownOf(path: ByteString): Own | undefined;
}

/** Gives the other two sides the user's line endings, unless the lane changed them in a way that git would commit. */
async function useUsersLineEndings(store: MergeStore, sides: Sides): Promise<void> {
  const { base, lane, before, after, oldNames, ownOf } = sides;
  const stored = async ({ entries }: Tree, path: ByteString): Promise<string | undefined> => {
    const entry = entries.get(path);
    return entry && lineEndingOf(await store.bytesOf(entry.id));
  };
  const convert = (path: ByteString, blob?: Blob): void => {
    if (blob) blob.bytes = withLineEnding(blob.bytes, lineEndingOf(ownOf(path)?.blob?.bytes));
  };
  for (const [path, blob] of after) {
    const oldName = oldNames.get(path) ?? path;
    const old = before.get(oldName);
    if (!blob || !old) continue;
    const same = lineEndingOf(old.bytes) === lineEndingOf(blob.bytes);
    if (same || (await stored(base, oldName)) === (await stored(lane, path))) convert(path, blob);
  }
  for (const [path, blob] of before) convert(path, blob);
}

async function mergeTrees(
  root: string,
  [base, ...sides]: readonly [base: string, ours: string, theirs: string],
  options: GitOptions,
): Promise<{ tree: string; conflicts?: ByteString[] }> {
  const parent = await commitTree(root, base, undefined, "The base of a merge", options.env);
  const commits = await Promise.all(sides.map((it) => commitTree(root, it, parent, "A side of a merge", options.env)));
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...commits];
  // git hands a merge driver its three files in the work tree.
  const merge = await tryGit(root, [...SETTINGS.flatMap((it) => ["-c", it]), ...args], {
    ...options,
    writes: [root],
    encoding: "latin1",
  });
  const [tree, ...conflicts] = splitNul(merge.stdout);
  if (merge.code > 1 || !tree) {
    throw new Error(`git could not merge (it must be ${MERGE_NEEDS_GIT} or newer): ${oneLine(merge.stderr)}`);
  }
  return { tree, conflicts: merge.code === 1 ? conflicts.map(asByteString) : undefined };
}

/** A file keeps its permissions, also through a rename. Its executable bits change only if the merge changed them. */
function wanted({ mode, bytes }: Blob, own?: Own): Wanted {
  const had = own?.state.kind === "file" ? own.state.mode : undefined;
  if (had !== undefined && own?.blob?.mode === mode) return { kind: "file", mode: had, bytes };
  if (mode === LINK) return { kind: "link", target: toByteString(bytes) };
  const plain = (had ?? 0o666 & ~process.umask()) & ~0o111;
  return { kind: "file", mode: mode === EXECUTABLE ? plain | ((plain & 0o444) >> 2) : plain, bytes };
}
