// Reads a repository's commits, patches and blame. Nothing here writes to it, fetches, or runs a program that it names.
import { existsSync } from "node:fs";
import { parsePatch } from "diff";
import { oneLine } from "../../lib/base/text.ts";
import { type GitResult, git, NO_FETCH, splitNul, tryGit } from "../../lib/work/git/git.ts";

export interface History {
  /** The repository's git folder. */
  gitDir: string;
  signal: AbortSignal;
}

export interface Commit {
  id: string;
  /** None for the first commit, and for the oldest of a shallow clone. */
  parents: string[];
  /** Such as 2024-03-01. */
  day: string;
  subject: string;
  message: string;
}

/** A file that a commit changes. `status` is git's letter. */
export interface ChangedPath {
  status: string;
  path: string;
  oldPath: string;
  /** Lines added and removed. */
  lines: number;
}

export interface Hunk {
  /** Where nothing is removed, or nothing added, this is the line that follows. */
  oldStart: number;
  newStart: number;
  removed: string[];
  added: string[];
}

/** Where a line was written: `line` is its number in that commit. */
export interface BlamedLine {
  commit: string;
  file: string;
  line: number;
  text: string;
}

const LOG = ["log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%P%x00%cs%x00%s%x00%B"];
const DIFF = ["--literal-pathspecs", "diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];
const MAX_MENTIONS = 50;

export function readGit({ gitDir, signal }: History, args: string[]): Promise<string> {
  return git(gitDir, ["--git-dir=.", ...args], { env: NO_FETCH, signal });
}

function tryReadGit({ gitDir, signal }: History, args: string[]): Promise<GitResult> {
  return tryGit(gitDir, ["--git-dir=.", ...args], { env: NO_FETCH, signal });
}

export async function openHistory(folder: string, signal: AbortSignal): Promise<History> {
  if (!existsSync(folder)) throw new Error(`${folder} does not exist. Name a clone on this disk.`);
  const { code, stdout, stderr } = await tryGit(folder, ["rev-parse", "--absolute-git-dir"]);
  if (stderr.includes("not a git repository")) throw new Error(`${folder} is not a git repository. Name a clone.`);
  if (code !== 0) throw new Error(`git cannot use ${folder}: ${oneLine(stderr, 600)}`);
  const history = { gitDir: stdout.replace(/\n$/, ""), signal };
  if (!(await commitNamed(history, "HEAD"))) throw new Error(`${folder} has no commits on its current branch.`);
  return history;
}

async function log(history: History, args: string[]): Promise<Commit[]> {
  const all = splitNul(await readGit(history, [...LOG, ...args, "--"]));
  return Array.from({ length: all.length / 5 }, (_, at): Commit => {
    const [id = "", parents = "", day = "", subject = "", message = ""] = all.slice(at * 5, at * 5 + 5);
    return { id, parents: parents.split(" ").filter(Boolean), day, subject, message: message.trim() };
  });
}

/** Newest first, without merges. */
export function latestCommits(history: History, limit: number): Promise<Commit[]> {
  return log(history, ["--no-merges", `--max-count=${limit}`, "HEAD"]);
}

export async function commitNamed(history: History, name: string): Promise<Commit | undefined> {
  const { code, stdout } = await tryReadGit(history, ["rev-parse", "--quiet", "--verify", `${name}^{commit}`]);
  return code === 0 ? (await log(history, ["--max-count=1", stdout.trim()]))[0] : undefined;
}

/** The commit before `later` that squashed or merged a pull request. */
export async function commitOfPullRequest(
  history: History,
  number: string,
  later: Commit,
): Promise<Commit | undefined> {
  const search = ["--extended-regexp", `--grep=#${number}([^0-9]|$)`, `--max-count=${MAX_MENTIONS}`];
  const mentions = await log(history, [...search, ...later.parents]);
  return mentions.findLast(
    ({ subject }) => subject.endsWith(`(#${number})`) || subject.startsWith(`Merge pull request #${number} `),
  );
}

export async function isBefore(history: History, commit: Commit, later: Commit): Promise<boolean> {
  if (commit.id === later.id) return false;
  return (await tryReadGit(history, ["merge-base", "--is-ancestor", commit.id, later.id])).code === 0;
}

/** Against the commit's first parent, like every diff here. */
export async function pathsChangedBy(history: History, { id }: Commit): Promise<ChangedPath[]> {
  const output = splitNul(await readGit(history, [...DIFF, "-z", "--raw", "--numstat", `${id}^`, id]));
  const files: ChangedPath[] = [];
  let at = 0;
  while (output[at]?.startsWith(":")) {
    const status = output[at++]?.split(" ")[4]?.[0] ?? "";
    const oldPath = output[at++] ?? "";
    files.push({ status, oldPath, path: status === "R" ? (output[at++] ?? "") : oldPath, lines: 0 });
  }
  for (const file of files) {
    const [added, removed] = (output[at] ?? "").split("\t");
    file.lines = Number(added) + Number(removed) || 0;
    at += file.status === "R" ? 3 : 1;
  }
  return files;
}

/** Changes to white space alone are left out. */
export function patchOf(history: History, { id }: Commit, files: ChangedPath[], context: number): Promise<string> {
  const paths = files.flatMap(({ path, oldPath }) => [path, oldPath]);
  return readGit(history, [...DIFF, "--ignore-all-space", `--unified=${context}`, `${id}^`, id, "--", ...paths]);
}

export async function hunksOf(history: History, commit: Commit, file: ChangedPath): Promise<Hunk[]> {
  const patch = await patchOf(history, commit, [file], 0);
  return (parsePatch(`${patch}\n`)[0]?.hunks ?? []).map(({ oldStart, newStart, lines }) => {
    const marked = (mark: string): string[] => lines.filter((it) => it.startsWith(mark)).map((it) => it.slice(1));
    return { oldStart, newStart, removed: marked("-"), added: marked("+") };
  });
}

export async function lineCountOf(history: History, revision: string, path: string): Promise<number> {
  return (await readGit(history, ["cat-file", "blob", `${revision}:${path}`])).split("\n").length;
}

/** Who wrote these lines of a file, looking through changes of white space and moves. By their present number. */
export async function blame(
  history: History,
  { revision, path, lines, byMerge }: { revision: string; path: string; lines: number[]; byMerge: boolean },
): Promise<Map<number, BlamedLine>> {
  const origins = new Map<number, BlamedLine>();
  if (lines.length === 0) return origins;
  const how = ["--line-porcelain", "-w", "-M", "-C", "--no-textconv", "--no-ignore-revs-file"];
  if (byMerge) how.push("--first-parent");
  const ranges = lines.map((line) => `-L${line},${line}`);
  const output = await readGit(history, ["blame", ...how, ...ranges, revision, "--", path]);
  const entry = /(?:^|\n)([0-9a-f]{40,64}) (\d+) (\d+).*?\nfilename ([^\n]*)\n\t([^\n]*)/gs;
  for (const [, commit = "", line, now, file = "", text = ""] of output.matchAll(entry)) {
    origins.set(Number(now), { commit, file, line: Number(line), text });
  }
  return origins;
}
