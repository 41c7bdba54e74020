// Fetches the base and merges it into the branch. History is only added to, so no push has to be forced.

import { commandLine } from "../../../lib/base/shell/quote.ts";
import { oneLine } from "../../../lib/base/text.ts";
import { listPaths } from "../../../lib/domain/commit/staged.ts";
import { inertCommitMessage } from "../../../lib/domain/github/inert.ts";
import { git, revParse, tryGit } from "../../../lib/work/git/git.ts";
import { commitTree } from "../../../lib/work/git/snapshot.ts";
import { reviewAgain } from "../agent.ts";
import { changedSince } from "../changes.ts";
import { type Journey, type Result, skipped } from "../journey.ts";
import { withoutRemote } from "../remote.ts";
import type { Run } from "../run.ts";
import { execute, outputTail, permit, runGit } from "../shell.ts";
import { resolveConflicts } from "../watch/conflicts.ts";
import { fetchBranch } from "../watch/fetch.ts";
import { saveWatch } from "../watch/state.ts";

export async function merge(run: Run): Promise<Result> {
  const { root, base = "", pushed, watch = {} } = run.journey;
  const underWay = await revParse(root, "MERGE_HEAD");
  if (watch.merging && (underWay === watch.merging.tip || (await isInHead(root, watch.merging.tip))))
    return finish(run);
  if (underWay) throw new Error("A merge is in progress. Commit it, or run `git merge --abort`.");
  const name = await withoutRemote(root, base);
  if (name === base) return skipped("the base is on no remote");
  const isDue = watch.base === "due";
  // A merge that nobody needs would run CI again, and may cost the approvals.
  if (!isDue && pushed === (await revParse(root, "HEAD")) && (await changedSince(run, "HEAD")).length === 0)
    return skipped("GitHub does not ask for it");
  const failure = await fetchBranch(run, base.slice(0, -name.length - 1), name);
  if (failure && isDue) throw new Error(failure);
  if (failure) return skipped(`${base} could not be fetched`, oneLine(failure));
  const tip = await git(root, ["rev-parse", `refs/remotes/${base}`]);
  if (!(await isInHead(root, tip))) return start(run, tip, name);
  await saveWatch(run, { base: undefined, merging: undefined });
  return { text: watch.merged ?? `up to date with ${base}` };
}

async function isInHead(root: string, commit: string): Promise<boolean> {
  return (await tryGit(root, ["merge-base", "--is-ancestor", commit, "HEAD"])).code === 0;
}

/** git itself refuses where uncommitted work is in the way, and then changes nothing. */
async function start(run: Run, tip: string, name: string): Promise<Result> {
  const { root, base, branch, watch, repairs, forgiven } = run.journey;
  const message = inertCommitMessage(`Merge ${name} into ${branch}`);
  const flags = ["--quiet", "--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash", "--no-overwrite-ignore"];
  const allowed = await permit(run, commandLine("git", "merge", ...flags, `--message=${message}`, tip));
  const merging = { tip, reviewed: await reviewedWith(run.journey, tip) };
  // Each merge has its own tries.
  await run.save({ watch: { ...watch, merging }, forgiven: { ...forgiven, merge: repairs.merge } });
  const { text, isError } = await execute(run, allowed);
  if (!isError || (await revParse(root, "MERGE_HEAD"))) return finish(run);
  if (watch?.base === "due") throw new Error(`git cannot merge ${base}:\n${outputTail(text)}`);
  await saveWatch(run, { base: "deferred", merging: undefined });
  return { text: `${base} has moved, and is merged once the work is committed` };
}

/** What the base brings is not this work, and must not be reviewed as such. A git before 2.38 cannot tell it apart. */
async function reviewedWith({ root, review }: Journey, tip: string): Promise<string | undefined> {
  if (!review?.tree) return undefined;
  const reviewed = await commitTree(root, review.tree, "HEAD", "Reviewed");
  const { code, stdout } = await tryGit(root, ["merge-tree", "--write-tree", reviewed, tip]);
  return code <= 1 ? stdout.match(/^[0-9a-f]{40,}/)?.[0] : undefined;
}

async function finish(run: Run): Promise<Result> {
  const { journey } = run;
  if (journey.watch?.merging && (await revParse(journey.root, "MERGE_HEAD"))) {
    await resolveConflicts(run, journey.watch.merging);
    if (!(await revParse(journey.root, "MERGE_HEAD"))) throw new Error("The merge was ended meanwhile.");
    await runGit(run, "commit", "--quiet", "--no-edit", "--cleanup=strip");
  }
  const { tip = "", reviewed, files = [] } = journey.watch?.merging ?? {};
  const resolved = files.length > 0 ? `, with conflicts resolved in ${listPaths(files, 5)}` : "";
  const merged = `${journey.base} at ${tip.slice(0, 7)}${resolved}`;
  if (journey.review && reviewed) journey.review.tree = reviewed;
  await saveWatch(run, { base: undefined, merging: undefined, merged });
  return files.length > 0 ? reviewAgain(run) : { text: merged };
}
