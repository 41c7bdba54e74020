// Looking at a work tree through a scratch copy of its index, so that the user's own is never touched.
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { asByteString, type ByteString, toByteString } from "../../base/byte-string.ts";
import { git, joinPaths, splitNul, splitPaths } from "./git.ts";
import { isSecret, isUnreadable, type LeftOut, untrackedFiles, withoutBulk } from "./left-out.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi-drydock",
  GIT_AUTHOR_EMAIL: "pi-drydock@localhost",
  GIT_COMMITTER_NAME: "pi-drydock",
  GIT_COMMITTER_EMAIL: "pi-drydock@localhost",
};

const PATHS_FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];
const CHANGED_SINCE_HEAD = [
  "diff",
  "-z",
  "--name-only",
  "--no-renames",
  "--no-relative",
  "--ignore-submodules",
  "--diff-filter=d",
  "HEAD",
  "--",
];

export interface SnapshotOptions {
  /** With `names`, new files are only announced to git. `small files` leaves large untracked data out. */
  take: "names" | "small files" | "all files";
  /** New objects go into a scratch folder, so that nothing at all is added to the repository. */
  scratchObjects?: boolean;
  /** Untracked files and folders to pass over in silence. */
  without?: string[];
  /** For a tree that becomes a commit: secret files are as HEAD has them, or missing. */
  withoutSecrets?: boolean;
  /** git settings, as `key=value`. */
  settings?: string[];
  signal?: AbortSignal;
}

export interface PresentFiles {
  env: NodeJS.ProcessEnv;
  /** A private folder that is removed afterwards. */
  scratch: string;
  leftOut: LeftOut[];
}

export interface Snapshot {
  tree: string;
  leftOut: LeftOut[];
}

/**
 * Gives `use` the environment of a scratch index that holds the files that are not ignored. A tracked file that cannot
 * be read stays as the user's index has it.
 */
export async function withPresentFiles<T>(
  root: string,
  options: SnapshotOptions,
  use: (present: PresentFiles) => Promise<T>,
): Promise<T> {
  const paths = await git(root, ["rev-parse", "--git-path", "index", "--git-path", "objects"]);
  const [index, objects] = paths.split("\n").map((path) => resolve(root, path)) as [string, string];
  const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
  try {
    const env: NodeJS.ProcessEnv = { GIT_INDEX_FILE: join(scratch, "index") };
    if (existsSync(index)) await copyIndex(index, join(scratch, "index"));
    if (options.scratchObjects) {
      env.GIT_OBJECT_DIRECTORY = join(scratch, "objects");
      env.GIT_ALTERNATE_OBJECT_DIRECTORIES = JSON.stringify(objects);
      await mkdir(env.GIT_OBJECT_DIRECTORY);
    }
    return await use({ env, scratch, leftOut: await fillIndex(root, env, options) });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/**
 * git trusts an entry only if it is older than the index file, so the copy must never be younger. Its time is rounded
 * down, and is read first, in case git writes a new index meanwhile.
 */
async function copyIndex(index: string, copy: string): Promise<void> {
  const seconds = Number((await stat(index, { bigint: true })).mtimeNs / 1_000_000_000n);
  await copyFile(index, copy);
  await utimes(copy, seconds, seconds);
}

async function fillIndex(root: string, env: NodeJS.ProcessEnv, options: SnapshotOptions): Promise<LeftOut[]> {
  const { take, settings = [], signal } = options;
  const config = ["core.safecrlf=false", ...settings].flatMap((setting) => ["-c", setting]);
  const run = (args: string[], paths?: ByteString[]): Promise<string> =>
    git(root, [...config, ...args], { env, signal, encoding: "latin1", input: paths && joinPaths(paths) });
  const without = (options.without ?? []).map((path) => `${toByteString(path)}/`);
  const isWanted = (path: ByteString): boolean => !without.some((it) => `${path}/`.startsWith(it));
  const [untracked, touched] = await Promise.all([
    untrackedFiles(root, config, signal),
    run(["diff-files", "-z", "--name-only", "--ignore-submodules"]),
  ]);
  const unreadable = splitPaths(touched).filter((path) => isUnreadable(root, path));
  if (unreadable.length > 0) await run(["update-index", "--assume-unchanged", "-z", "--stdin"], unreadable);
  const leftOut = [
    ...untracked.leftOut.filter(({ path }) => isWanted(path)),
    ...unreadable.map((path): LeftOut => ({ path, why: "unreadable" })),
  ];
  if (take === "names") {
    const pathspec = [".", ...untracked.leftOut.map(({ path }) => `:(exclude,literal)${path}`)].map(asByteString);
    await run(["add", "--all", "--sparse", "--intent-to-add", ...PATHS_FROM_INPUT], pathspec);
    return leftOut;
  }
  const changed = options.withoutSecrets ? await run(CHANGED_SINCE_HEAD) : "";
  const candidates = options.withoutSecrets ? [...untracked.files.filter(isWanted), ...splitPaths(changed)] : [];
  const secrets = new Set(candidates.filter((path) => isSecret(root, path)));
  const wanted = untracked.files.filter((path) => isWanted(path) && !secrets.has(path));
  const added = take === "small files" ? await withoutBulk(root, wanted) : { files: wanted, leftOut: [] };
  const tracked = splitPaths(changed).filter((path) => secrets.has(path));
  if (tracked.length > 0) {
    await run(["--literal-pathspecs", "reset", "--quiet", "HEAD", ...PATHS_FROM_INPUT], tracked);
    const inHead = new Set(splitPaths(await run(["ls-files", "-z"])));
    await run(
      ["update-index", "--assume-unchanged", "-z", "--stdin"],
      tracked.filter((path) => inHead.has(path)),
    );
  }
  await run(["add", "--update", "--sparse"]);
  if (added.files.length > 0)
    await run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], added.files);
  return [...leftOut, ...added.leftOut, ...[...secrets].map((path): LeftOut => ({ path, why: "secret" }))];
}

/** The present files as a tree object. */
export function snapshot(root: string): Promise<string> {
  return withPresentFiles(root, { take: "all files" }, ({ env }) => git(root, ["write-tree"], { env }));
}

/** The same without large untracked data, which would stay in `.git` and be copied to each lane. */
export function boundedSnapshot(root: string, options: Omit<SnapshotOptions, "take"> = {}): Promise<Snapshot> {
  return withPresentFiles(root, { ...options, take: "small files" }, async ({ env, leftOut }) => ({
    tree: await git(root, ["write-tree"], { env, signal: options.signal }),
    leftOut,
  }));
}

/** A commit that is on no branch, needs no identity of the user's and is never signed. */
export function commitTree(
  root: string,
  tree: string,
  parent: string | undefined,
  message: string,
  env?: NodeJS.ProcessEnv,
): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), "-m", message, tree];
  return git(root, args, { env: { ...env, ...IDENTITY } });
}

export interface DiffStat {
  files: string[];
  added: number;
  removed: number;
}

export async function diffStat(root: string, from: string, to: string): Promise<DiffStat> {
  const stat: DiffStat = { files: [], added: 0, removed: 0 };
  for (const line of splitNul(await git(root, ["diff-tree", "-r", "-z", "--numstat", from, to]))) {
    const [added, removed, ...path] = line.split("\t");
    stat.files.push(path.join("\t"));
    stat.added += Number(added) || 0;
    stat.removed += Number(removed) || 0;
  }
  return stat;
}
