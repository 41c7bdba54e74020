import { commandLine } from "../../../lib/base/shell/quote.ts";
import { oneLine } from "../../../lib/base/text.ts";
import { listPaths } from "../../../lib/domain/commit/staged.ts";
import { queueDialog } from "../../../lib/ui/dialogs.ts";
import { git, revParse } from "../../../lib/work/git/git.ts";
import { mayRunGit } from "../../../lib/work/git/unconfined.ts";
import { type Result, skipped } from "../journey.ts";
import { forkPoint, permitPublishing, pushRemote, secretsAndJunkSince } from "../remote.ts";
import type { Run } from "../run.ts";
import { execute, outputTail } from "../shell.ts";

export async function push(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const { root, branch } = journey;
  const remote = await pushRemote(journey);
  if (!remote) return skipped("the repository has no remote");
  const head = await git(root, ["rev-parse", "HEAD"]);
  const there = await revParse(root, `refs/remotes/${remote}/${branch}`);
  if (there !== head) {
    await confirmSecretsAndJunk(run, [await forkPoint(journey), ...(there ? [there] : [])]);
    // The sandbox keeps git's config read-only. The refspec is spelled out, so no setting can force or widen the push.
    const track = (await mayRunGit(dock, root)) ? ["--set-upstream"] : [];
    const ref = `refs/heads/${branch}`;
    const command = commandLine("git", "push", "--no-follow-tags", ...track, "--", remote, `${ref}:${ref}`);
    const allowed = await permitPublishing(
      run,
      command,
      `Push to ${oneLine(remote, 30)} and open a draft pull request?`,
    );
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

/** Commits that we did not make, or that a hook added to, may hold what we would have left out. */
async function confirmSecretsAndJunk(run: Run, since: string[]): Promise<void> {
  const { dock, journey } = run;
  const strays = await secretsAndJunkSince(run, since);
  if (strays.length === 0) return;
  const what = `The branch's commits hold what looks like secrets or junk: ${listPaths(strays, 5)}.`;
  const agreed =
    dock.ctx.hasUI &&
    (await queueDialog(dock, run.signal, (ui, signal) => ui.confirm("Push these too?", what, { signal })));
  if (!agreed) throw new Error(`${what} Take them out of its history, or push it yourself.`);
  await run.save({ strays: { ...journey.strays, ...Object.fromEntries(strays.map((path) => [path, true])) } });
}
