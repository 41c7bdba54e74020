// What is reviewed when no target is named.
import { fstatSync } from "node:fs";
import { join } from "node:path";
import { tryLstat } from "../lib/base/paths.ts";
import { git, splitNul } from "../lib/work/git/git.ts";
import { forkPoint, type NoBaseError, repoRoot } from "../lib/work/git/repo.ts";

/** Nothing if there is uncommitted work, and otherwise the range of this branch's own commits. */
export async function defaultTarget(cwd: string): Promise<string | undefined> {
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
  // Outside a repository, `repoRoot` has the better message.
  const entries = splitNul(await git(cwd, status).catch((error) => repoRoot(cwd).then(() => Promise.reject(error))));
  if (entries.some((entry) => !entry.startsWith("??"))) return undefined;
  const root = await repoRoot(cwd);
  if (entries.some((entry) => !isOurOutput(join(root, entry.slice(3))))) return undefined;
  const { base } = await forkPoint(root).catch((cause: NoBaseError) => {
    if (!cause.problem) throw cause;
    const next = "Name a TARGET such as origin/main...HEAD, after `git fetch --unshallow` if the clone is shallow.";
    throw new Error(`There is no uncommitted work. ${cause.problem} ${next}`, { cause });
  });
  return `${base}...HEAD`;
}

/** `> review.sarif` and `| tee review.txt` make a new file before the review starts. */
function isOurOutput(path: string): boolean {
  const file = tryLstat(path);
  if (!file?.isFile()) return false;
  return (
    file.size === 0 || [1, 2].map((fd) => fstatSync(fd)).some(({ dev, ino }) => dev === file.dev && ino === file.ino)
  );
}
