import { commandLine } from "../../../lib/base/shell/quote.ts";
import { count, listSome } from "../../../lib/base/text.ts";
import { signsCommits } from "../../../lib/domain/commit/commit.ts";
import { commitModel, writeMessage } from "../../../lib/domain/commit/message.ts";
import { describeHeld, listPaths, positionOf, type Staged } from "../../../lib/domain/commit/staged.ts";
import { commitOnScreen } from "../../../lib/domain/commit/wait.ts";
import { inertCommitMessage } from "../../../lib/domain/github/inert.ts";
import type { Outcome } from "../../../lib/work/gate/rule.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { mayRunGit } from "../../../lib/work/git/unconfined.ts";
import { giveUp, tryRepair } from "../agent.ts";
import { changedSince } from "../changes.ts";
import { differences } from "../differences.ts";
import { stageTheWork } from "../held.ts";
import type { Result } from "../journey.ts";
import { commitRefused, LATER_COMMIT } from "../prompt.ts";
import { purposeOf } from "../purpose.ts";
import { commitSubjects } from "../remote.ts";
import { MAX_LISTED } from "../report.ts";
import type { Run } from "../run.ts";
import { execute, outputTail, permit } from "../shell.ts";

const MAX_REPAIRS = 2;
const MAX_RETESTS = 3;

export async function commit(run: Run): Promise<Result> {
  const { dock, journey, signal } = run;
  const { root } = journey;
  const { staged, held } = await stageTheWork(run);
  const untested = await changedSince(run, journey.tested ?? "HEAD");
  if (untested.length > 0) {
    if (++run.retests <= MAX_RETESTS) return { back: "test" };
    throw new Error(
      `Files keep changing after the tests: ${listPaths(untested, 5)}. Stop what writes them, or ignore them in git.`,
    );
  }
  if (staged) {
    const isLater = (await commitSubjects(journey)).length > 0;
    const [guidance, purpose] = [isLater ? LATER_COMMIT : undefined, await purposeOf(run, isLater)];
    const draft = await writeMessage(dock, staged, { writer: await commitModel(dock), guidance, purpose, signal });
    const message = inertCommitMessage(draft);
    const { text, isError } = await runCommit(run, staged, message);
    if (isError) {
      const tried = await tryRepair(run, "commit", MAX_REPAIRS, commitRefused(text));
      // A hook that formats has changed the files itself.
      if (tried && journey.tested !== (await snapshot(root))) return { back: "test" };
      return giveUp(run, "commit", "git refuses the commit", outputTail(text));
    }
    // A hook has rewritten files. If it does so at every commit, what differs in the end is left open.
    const rewritten = await changedSince(run, journey.tested ?? "HEAD");
    if (rewritten.length > 0 && ++run.retests < MAX_RETESTS) return { back: "test" };
  }
  const commits = (await commitSubjects(journey)).length;
  const notes = [
    held.length > 0 && `left out as secret or junk: ${listSome(held.map(describeHeld), MAX_LISTED)}`,
    journey.untracked?.paths.length && `left out as untracked before this work: ${listPaths(journey.untracked.paths)}`,
  ].filter((note) => typeof note === "string");
  if (commits === 0) throw new Error(`${["There is nothing to commit", ...notes].join("; ")}.`);
  return { text: count(commits, "commit"), note: notes.join("; ") || undefined, open: await differences(run, held) };
}

async function runCommit(run: Run, staged: Staged, message: string): Promise<Outcome> {
  const { dock, journey } = run;
  const allowed = await permit(run, commandLine("git", "commit", "--quiet", `--message=${message}`));
  const now = await positionOf(staged.root);
  if (now.tree !== staged.tree || now.branch !== journey.branch)
    throw new Error("The branch or its staged files changed meanwhile.");
  // A signer may ask for a passphrase, and so needs the terminal.
  const needsTerminal =
    dock.ctx.mode === "tui" && (await signsCommits(staged.root)) && (await mayRunGit(dock, staged.root));
  if (!needsTerminal) return execute(run, allowed);
  const outcome = await commitOnScreen(dock, staged, message);
  await allowed.notesOn({ text: "", isError: outcome.kind === "failed" });
  if (outcome.kind === "stopped") throw new Error(`You stopped it. ${outcome.warning ?? ""}`.trim());
  if (outcome.kind === "moved") throw new Error(`${outcome.what} meanwhile.`);
  return { text: outcome.output, isError: outcome.kind === "failed" };
}
