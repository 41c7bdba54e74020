// Whether a git command that drops files or changes would drop any that git cannot make again.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { splitNul, tryGit } from "../../../../lib/work/git/git.ts";

const MAX_REBASE_STEPS = 200;

const exists = async (folder: string, revision: string): Promise<boolean> =>
  (await tryGit(folder, ["rev-parse", "--quiet", "--verify", revision])).code === 0;

/** Nothing if git fails. */
async function differing(folder: string, ...sides: string[]): Promise<string[] | undefined> {
  const { code, stdout } = await tryGit(folder, [
    "diff",
    "--name-only",
    "-z",
    "--no-renames",
    "--no-relative",
    ...sides,
    "--",
  ]);
  return code === 0 ? splitNul(stdout) : undefined;
}

/** Whether every commit since the rebase began was made by git alone, with no conflict resolved and nothing amended. */
async function onlyPicked(folder: string): Promise<boolean> {
  const { stdout } = await tryGit(folder, ["reflog", "show", `-${MAX_REBASE_STEPS}`, "--format=%gs"]);
  return /^([^:\n]* \(pick\):.*\n)*[^:\n]* \(start\):/.test(stdout);
}

/** git keeps what it merged by itself as `AUTO_MERGE`. An abort loses nothing while the files that it resets are still that. */
export async function abortLosesNothing(verb: string, folder: string): Promise<boolean> {
  if (verb === "merge" && !(await exists(folder, "MERGE_HEAD"))) return true;
  if (verb === "rebase" && !(await onlyPicked(folder))) return false;
  // A series of picks or reverts goes back to its start, past the conflicts that were resolved on the way.
  const series = await tryGit(folder, ["rev-parse", "--git-path", "sequencer"]);
  if (existsSync(resolve(folder, series.stdout.trim()))) return false;
  const [staged, unstaged, edited, editedInIndex] = await Promise.all([
    differing(folder, "--cached", "HEAD"),
    // Only a rebase resets files that the merge did not touch.
    verb === "rebase" ? differing(folder, "HEAD") : ([] as string[]),
    differing(folder, "AUTO_MERGE"),
    differing(folder, "--cached", "--diff-filter=u", "AUTO_MERGE"),
  ]);
  if (!staged || !unstaged || !edited || !editedInIndex) return false;
  const reset = new Set([...staged, ...unstaged]);
  return ![...edited, ...editedInIndex].some((path) => reset.has(path));
}

/** Whether the paths hold anything that is not committed. `git status` skips the files that `ls-files -v` marks. */
export async function holdsUncommitted(paths: string[], folder: string): Promise<boolean> {
  const [status, listed] = await Promise.all([
    tryGit(folder, ["status", "--porcelain", "--untracked-files=all", "--", ...paths]),
    tryGit(folder, ["ls-files", "-v", "--", ...paths]),
  ]);
  // A file that is gone already has nothing to lose.
  return status.code !== 0 || /^(?! D|D )./m.test(status.stdout) || /^[a-zS] /m.test(listed.stdout);
}
