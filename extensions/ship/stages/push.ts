import { commandLine } from "../../../lib/base/shell/quote.ts";
import { oneLine } from "../../../lib/base/text.ts";
import { git, revParse } from "../../../lib/work/git/git.ts";
import { mayRunGit } from "../../../lib/work/git/unconfined.ts";
import { coversCommand } from "../coverage.ts";
import { confirmHeldInCommits } from "../held.ts";
import { type Result, skipped } from "../journey.ts";
import { permitPublishing } from "../publishing.ts";
import { forkPoint, pushRemote } from "../remote.ts";
import type { Run } from "../run.ts";
import { execute, outputTail, permit } from "../shell.ts";
import { saveWatch } from "../watch/state.ts";

export async function push(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const { root, branch } = journey;
  const remote = await pushRemote(journey);
  if (!remote) return skipped("the repository has no remote");
  if (journey.watch?.base === "deferred") {
    await saveWatch(run, { base: "due" });
    return { back: "merge" };
  }
  const head = await git(root, ["rev-parse", "HEAD"]);
  const there = await revParse(root, `refs/remotes/${remote}/${branch}`);
  if (there !== head) {
    await confirmHeldInCommits(run, head, [await forkPoint(journey), ...(there ? [there] : [])]);
    // The sandbox keeps git's config read-only. The refspec is spelled out, so no setting can force or widen the push.
    const track = (await mayRunGit(dock, root)) ? ["--set-upstream"] : [];
    const ref = `refs/heads/${branch}`;
    const command = commandLine("git", "push", "--no-follow-tags", ...track, "--", remote, `${ref}:${ref}`);
    const heading = `Push to ${oneLine(remote, 30)}${journey.pr ? "" : " and open a draft pull request"}?`;
    // An adopted pull request has no text of ours to show.
    const allowed = await (journey.watch?.adopted
      ? permit(
          run,
          command,
          (await coversCommand(run, command)) ? undefined : { heading, detail: `It goes to ${journey.pr?.url}.` },
        )
      : permitPublishing(run, command, heading));
    if (head !== (await revParse(root, ref))) return { back: "test" };
    const { text, isError } = await execute(run, allowed);
    if (isError)
      throw new Error(
        `git push failed:\n${outputTail(text)}\n/ship never forces a push. Mend the cause, or push it yourself.`,
      );
  }
  await run.save({ pushed: head });
  return { text: `${head.slice(0, 7)} to ${remote}` };
}
