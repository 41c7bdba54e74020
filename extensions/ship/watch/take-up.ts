// Brings the checkout to the pull request's commit. What the user has here and has not pushed never goes out by a watch.

import { listPaths } from "../../../lib/domain/commit/staged.ts";
import { git, revParse, splitNul, tryGit } from "../../../lib/work/git/git.ts";
import { openRepo } from "../../../lib/work/git/repo.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { changedSince, isAmong } from "../changes.ts";
import { pushRemote } from "../remote.ts";
import type { Run } from "../run.ts";
import { runGit } from "../shell.ts";
import { fetchBranch } from "./fetch.ts";

/** For a watch that is about to change files, or goes on doing so: its commit would take along whatever else has changed. */
export async function requireNoUnknownChanges(run: Pick<Run, "dock" | "journey">): Promise<void> {
  const { root, branch, watch, pushed = "HEAD", tested = pushed } = run.journey;
  if (!watch?.on || (await git(root, ["branch", "--show-current"])) !== branch) return;
  if ((await changedSince(run, tested)).length === 0) return;
  const changed = await changedSince(run, pushed);
  if (changed.length > 0)
    throw new Error(
      `These changes are not pushed: ${listPaths(changed, 5)}. Put aside any that are yours, since /ship resume tests and sends them all.`,
    );
}

/** Only the typed command switches branches: later, the user may be at work on another. */
export async function takeUp(run: Run, maySwitch: boolean): Promise<void> {
  const { root, branch = "", leftOut = [], review } = run.journey;
  const { branch: current } = await openRepo(root);
  if (current !== branch && !maySwitch)
    throw new Error(`The pull request has changed, but ${branch} is not checked out. /ship watch switches to it.`);
  const changed = splitNul(await git(root, ["diff", "-z", "--name-only", "--no-renames", "HEAD", "--"]));
  const own = changed.filter((path) => !isAmong(leftOut, path));
  if (own.length > 0)
    throw new Error(`You have uncommitted changes: ${listPaths(own, 5)}. Stash them, or send them with /ship.`);
  const remote = `${await pushRemote(run.journey)}`;
  const failure = await fetchBranch(run, remote, branch);
  if (failure) throw new Error(failure);
  const tip = await git(root, ["rev-parse", `refs/remotes/${remote}/${branch}`]);
  const local = await revParse(root, `refs/heads/${branch}`);
  if (local && (await tryGit(root, ["merge-base", "--is-ancestor", local, tip])).code !== 0)
    throw new Error(`${branch} has commits that the pull request lacks. Push them, or send them with /ship.`);
  if (current !== branch)
    await runGit(run, "switch", "--no-overwrite-ignore", ...(local ? [branch] : ["--no-track", "-c", branch, tip]));
  if (local && local !== tip) await runGit(run, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", tip);
  const others = ["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"];
  const paths = splitNul(await git(root, others)).map((path) => path.replace(/\/$/, ""));
  await run.save({
    pushed: tip,
    untracked: { paths, at: Date.now() },
    // Only what the watch itself changes is reviewed.
    review: { rounds: 0, fixed: [], open: [], ...review, pending: [], tree: await snapshot(root) },
  });
}
