// Reads the change under review out of git, without writing anything to the repository.

import { dirname, join } from "node:path";
import { textOf } from "../../../lib/base/byte-string.ts";
import { isInside, relativeWithSlashes, toolPath } from "../../../lib/base/paths.ts";
import type { Withholds } from "../../../lib/work/gate/rule.ts";
import { git, splitNul } from "../../../lib/work/git/git.ts";
import { forkPoint, openRepo, type Repo } from "../../../lib/work/git/repo.ts";
import { withPresentFiles } from "../../../lib/work/git/snapshot.ts";
import { whyWithheld } from "../../../lib/work/git/withheld.ts";
import type { Request } from "../schema.ts";
import { type DiffOptions, type Patch, type Row, readPatches } from "./diff.ts";
import {
  bulkData,
  type FileNow,
  fileOnDisk,
  generatedByAttribute,
  hasGeneratedMark,
  isText,
  MACHINE_MADE,
  mayBeText,
  OTHER_REPOSITORY,
  reasonToOmit,
  wasText,
} from "./omit.ts";
import type { Target } from "./target/target.ts";
import type { CommitTree } from "./target/tree.ts";

export interface ChangedRepo extends Repo {
  /** The commit that the change starts from, or the tree of `Request.since`. */
  from: string;
  /** What goes before this repository's paths to make them paths from `Change.root`. */
  prefix: string;
}

export interface ChangedFile {
  /** From `Change.root`, like every path in a review. */
  path: string;
  /** The path before a rename. */
  oldPath?: string;
  /** What its rows do not show: that it is new, deleted, renamed or executable. */
  note?: string;
  rows: Row[];
  /** Why the file is only named, in which case it has no rows. */
  omitted?: string;
  /** It is omitted although it is a target's code, which makes the review partial. */
  isUnreadCode?: boolean;
}

export interface Change {
  /** The repository, or the folder that holds all of them. */
  root: string;
  repos: ChangedRepo[];
  files: ChangedFile[];
  scope: "uncommitted" | "branch" | "since";
  /** Set when the change is someone else's, and so is not trusted. */
  target?: Target;
  /** A target's files. They are not on disk: what lies under `root` is the user's own checkout. */
  tree?: CommitTree;
  /** The files of `target.rulesFrom`. */
  rulesTree?: CommitTree;
  /** What was compared, in words. */
  description: string;
  /** Ask it before the text of any file, changed or not, goes to a lane. */
  withholds?: Withholds;
}

const MAX_FILES = 20_000;
/** Their names go on one command line. */
const MAX_READ_AS_TEXT = 200;
const MODES: Record<string, string> = { 100644: "a plain file", 100755: "executable", 120000: "a symbolic link" };

export async function readChange(
  cwd: string,
  request: Request,
  signal?: AbortSignal,
  withholds: Withholds = () => undefined,
): Promise<Change> {
  const folders = request.repos?.length ? request.repos.map((folder) => toolPath(folder.trim(), cwd)) : [cwd];
  const opened = new Map((await Promise.all(folders.map(openRepo))).map((repo) => [repo.root, repo]));
  const root = [...opened.keys()].reduce(commonFolder);
  const since = request.since?.match(/^[0-9a-f]{40,64}$/)?.[0];
  const scope = since ? "since" : (request.scope ?? (request.base?.trim() ? "branch" : "uncommitted"));
  const repos: ChangedRepo[] = [];
  const files: ChangedFile[][] = [];
  const bases = new Set<string>();
  for (const repo of opened.values()) {
    const fork = scope === "branch" ? await forkPoint(repo.root, request.base) : undefined;
    if (fork) bases.add(fork.base);
    const prefix = repo.root === root ? "" : `${relativeWithSlashes(root, repo.root)}/`;
    const changed = { ...repo, from: since ?? fork?.commit ?? repo.head, prefix };
    repos.push(changed);
    files.push(await changedFiles(changed, withholds, signal));
  }
  const places = repos.map(({ prefix, branch, head }) => {
    const where = branch ?? `detached HEAD ${head.slice(0, 8)}`;
    return prefix ? `${where} in ${prefix.slice(0, -1)}` : where;
  });
  const what = {
    since: "changes since the last review",
    branch: `changes since ${[...bases].join(" and ")}`,
    uncommitted: "uncommitted changes",
  }[scope];
  const unlisted = files.flat().filter(({ path }) => !opened.has(join(root, path)));
  return { root, repos, files: unlisted, scope, withholds, description: `${what} on ${places.join(", ")}` };
}

export function commonFolder(a: string, b: string): string {
  return isInside(a, b) ? a : commonFolder(dirname(a), b);
}

/** The repository that holds a path of the review. One may lie inside another. */
export function repoOf<R extends { prefix: string }>(repos: R[], path: string): R | undefined {
  return repos.filter(({ prefix }) => path.startsWith(prefix)).sort((a, b) => b.prefix.length - a.prefix.length)[0];
}

export async function changedFiles(
  { root, from, prefix }: ChangedRepo,
  withholds: Withholds,
  signal?: AbortSignal,
): Promise<ChangedFile[]> {
  const now = (path: string): FileNow | undefined => fileOnDisk(join(root, path));
  const [{ patches, leftOut }, staged] = await Promise.all([
    withPresentFiles(root, { take: "names", scratchObjects: true, signal }, async ({ env, leftOut }) => ({
      leftOut,
      patches: await textPatches(root, from, await readPatches(root, from, { env, signal }), now, { env, signal }),
    })),
    git(root, ["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"]),
  ]);
  refuseTooMany(root, patches);
  const byAttribute = await generatedByAttribute(root, patches);
  const isGenerated = (path: string, file?: FileNow): boolean =>
    byAttribute.has(path) || (file?.isFile === true && hasGeneratedMark(file.head()));
  const files = filesOf({ root, prefix }, patches, { now, withholds, isGenerated });
  const seen = new Set(patches.flatMap(({ path, oldPath }) => [path, oldPath]));
  const undone = splitNul(staged).filter((path) => !seen.has(path));
  const unread =
    (omitted: string) =>
    (path: string): ChangedFile => ({ path: prefix + path, rows: [], omitted });
  const closed = leftOut.map(({ path, why }) =>
    unread(why === "repository" ? OTHER_REPOSITORY : "unreadable")(textOf(path).replace(/\/$/, "")),
  );
  return [...files, ...undone.map(unread("staged, but undone in the file")), ...closed];
}

export function refuseTooMany(root: string, patches: Patch[]): void {
  if (patches.length > MAX_FILES)
    throw new Error(`${patches.length} files changed in ${root}; the limit is ${MAX_FILES}. Is a folder not ignored?`);
}

interface Facts {
  now(path: string): FileNow | undefined;
  withholds: Withholds;
  isGenerated(path: string, file?: FileNow): boolean;
}

export function filesOf(
  { root, prefix }: Pick<ChangedRepo, "root" | "prefix">,
  patches: Patch[],
  { now, withholds, isGenerated }: Facts,
): ChangedFile[] {
  const bulk = bulkData(patches);
  return patches.map((patch): ChangedFile => {
    const { path, oldPath, rows } = patch;
    const file = now(path);
    const omitted =
      whyWithheld(withholds, root, path, oldPath) ??
      reasonToOmit(patch, file) ??
      (isGenerated(path, file) ? MACHINE_MADE.generated : bulk.get(path));
    const names = { path: prefix + path, oldPath: oldPath && prefix + oldPath };
    return { ...names, note: noteOn(patch, prefix), rows: omitted ? [] : rows, omitted };
  });
}

/** One NUL byte or a line in .gitattributes makes git call source code binary. Those files are read again, as text. */
export async function textPatches(
  root: string,
  from: string,
  patches: Patch[],
  now: Facts["now"],
  options: DiffOptions,
): Promise<Patch[]> {
  const doubtful: Patch[] = [];
  for (const patch of patches.filter(({ binary }) => binary))
    if (mayBeText(now(patch.path)) || (await wasText(root, from, patch, now(patch.path)))) doubtful.push(patch);
  if (doubtful.length === 0) return patches;
  const asText = doubtful.slice(0, MAX_READ_AS_TEXT).flatMap(({ path, oldPath }) => [path, oldPath ?? path]);
  const again = await readPatches(root, from, { ...options, asText });
  const texts = new Map(
    again.filter(({ rows }) => isText(rows.map(({ text }) => text).join("\n"))).map((it) => [it.path, it]),
  );
  return patches.map((patch) => texts.get(patch.path) ?? patch);
}

function noteOn({ status, oldPath, modes: [before, after] }: Patch, prefix: string): string | undefined {
  if (status === "D") return "deleted";
  const modeChanged = status === "A" ? after !== "100644" : before !== after;
  const notes = [
    status === "A" && "new",
    oldPath && `renamed from ${prefix}${oldPath}`,
    modeChanged && MODES[after] && `now ${MODES[after]}`,
  ];
  return notes.filter(Boolean).join(", ") || undefined;
}
