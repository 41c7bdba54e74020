// A proof: a command, and the files that it needs, which fails because of a finding.
import { lstat, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { isInside, realPath } from "../../../lib/base/paths.ts";
import { git, splitNul } from "../../../lib/work/git/git.ts";
import { isNamedAsTest, kindOf } from "../review/file-kind.ts";

export interface ProofFile {
  /** From the repository's root. */
  path: string;
  content: string;
  executable: boolean;
}

export interface Proof {
  /** `outdated` (the code was edited after it had run) and `now passes` are only for a proof that once held. */
  result: "proven" | "reproduced" | "failed" | "outdated" | "now passes";
  /** Only a proof that has shown the defect has its command and files, and it keeps them whatever a later run gives. */
  command?: string;
  files?: ProofFile[];
  /** The lines in which it failed on the change. */
  output?: string;
  /** Why it is no proof. */
  why?: string;
  /** Run by `/swarm prove`, when the files may no longer have been those of the review. */
  afterReview?: boolean;
}

/** Whether it showed the defect on the present code. */
export function showsDefect(proof?: Proof): boolean {
  return proof?.result === "proven" || proof?.result === "reproduced";
}

const MAX_FILES = 20;
const MAX_FILE_BYTES = 100_000;

/** The files that differ from the worktree's commit: new ones, and edited ones that are named as tests. */
export async function candidateFiles(worktree: string): Promise<string[]> {
  const list = async (...options: string[]): Promise<string[]> =>
    splitNul(await git(worktree, ["ls-files", "-z", ...options]));
  const [added, edited] = await Promise.all([list("--others", "--exclude-standard"), list("--modified")]);
  return [...added, ...edited.filter((path) => kindOf(path) === "test" && isNamedAsTest(path))];
}

/**
 * Collects the files that a lane wrote for its proof. Edits to the code under review are left out, so that a proof
 * cannot
 * introduce the defect that it shows. Build output is left out too.
 */
export async function collectFiles(worktree: string, before: string[], written: string[]): Promise<ProofFile[]> {
  const tracked = new Set(splitNul(await git(worktree, ["ls-files", "-z"])));
  const byTools = written.filter((path) => isInside(worktree, path)).map((path) => relative(worktree, path));
  const present = (await candidateFiles(worktree)).filter((path) => !before.includes(path));
  const isOwn = (path: string): boolean =>
    !tracked.has(path) && !/(^|\/)(node_modules|site-packages|vendor)\//.test(path);
  const files: ProofFile[] = [];
  for (const path of new Set([...byTools.filter(isOwn), ...present])) {
    const entry = await lstat(join(worktree, path)).catch(() => undefined);
    if (!entry?.isFile() || entry.size > MAX_FILE_BYTES || !isInside(worktree, realPath(join(worktree, path))))
      continue;
    const content = await readFile(join(worktree, path), "utf8");
    if (!content.includes("\0")) files.push({ path, content, executable: (entry.mode & 0o100) !== 0 });
    if (files.length === MAX_FILES) break;
  }
  return files;
}

export async function placeFiles(worktree: string, files: ProofFile[]): Promise<void> {
  for (const { path, content, executable } of files) {
    const target = realPath(join(worktree, path));
    if (!isInside(worktree, target) || isInside(join(worktree, ".git"), target)) {
      throw new Error(`its file ${path} lies outside the worktree`);
    }
    await mkdir(dirname(target), { recursive: true });
    await rm(target, { force: true });
    await writeFile(target, content, { mode: executable ? 0o755 : 0o644 });
  }
}
