import { commandLine } from "../../../lib/base/shell/quote.ts";
import { count } from "../../../lib/base/text.ts";
import { signsCommits } from "../../../lib/domain/commit/commit.ts";
import { commitModel, writeMessage } from "../../../lib/domain/commit/message.ts";
import { unstagedFiles } from "../../../lib/domain/commit/stage-all.ts";
import { listPaths, positionOf, readStaged, type Staged } from "../../../lib/domain/commit/staged.ts";
import { commitOnScreen } from "../../../lib/domain/commit/wait.ts";
import { queueDialog } from "../../../lib/ui/dialogs.ts";
import type { Outcome } from "../../../lib/work/gate/rule.ts";
import { git } from "../../../lib/work/git/git.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { mayRunGit } from "../../../lib/work/git/unconfined.ts";
import { giveUp, tryRepair } from "../agent.ts";
import { changedSince } from "../changes.ts";
import type { Result } from "../journey.ts";
import { commitRefused, LATER_COMMIT } from "../prompt.ts";
import { commitSubjects } from "../remote.ts";
import { titleOf } from "../report.ts";
import type { Run } from "../run.ts";
import { execute, outputTail, permit, runGit } from "../shell.ts";

const MAX_REPAIRS = 2;
const MAX_RETESTS = 3;
const [LEAVE, TAKE] = ["Leave them out", "Commit them too"];

export async function commit(run: Run): Promise<Result> {
  const { dock, journey, signal } = run;
  const { root } = journey;
  if ((await unstagedFiles(root, signal)).length > 0) await runGit(run, "add", "--all");
  const staged = await unstageSecretsAndJunk(run);
  const untested = await changedSince(run, journey.tested ?? "HEAD");
  if (untested.length > 0) {
    if (++run.retests <= MAX_RETESTS) return { back: "test" };
    throw new Error(
      `Files keep changing after the tests: ${listPaths(untested, 5)}. Stop what writes them, or ignore them in git.`,
    );
  }
  if (staged) {
    const guidance = (await commitSubjects(journey)).length > 0 ? LATER_COMMIT : titleOf(journey);
    const message = await writeMessage(dock, staged, { writer: await commitModel(dock), guidance, signal });
    const { text, isError } = await runCommit(run, staged, message);
    if (isError) {
      const tried = await tryRepair(run, "commit", MAX_REPAIRS, commitRefused(text));
      // A hook that formats has changed the files itself.
      if (tried && journey.tested !== (await snapshot(root))) return { back: "test" };
      return giveUp(run, "commit", "git refuses the commit", outputTail(text));
    }
  }
  const commits = (await commitSubjects(journey)).length;
  const left = Object.keys(journey.strays ?? {}).filter((path) => !journey.strays?.[path]);
  const note = left.length > 0 ? `; left out as secret or junk: ${listPaths(left)}` : "";
  if (commits === 0) throw new Error(`There is nothing to commit${note}.`);
  return { text: `${count(commits, "commit")}${note}` };
}

/** A secret or junk file goes in only if the user says so in a dialog. `--yes` does not say so. */
async function unstageSecretsAndJunk(run: Run): Promise<Staged | undefined> {
  const { dock, journey, signal } = run;
  const read = (): Promise<Staged | undefined> => readStaged(dock, journey.root, signal);
  const staged = await read();
  const strays = [...(staged?.secrets.map(({ path }) => path) ?? []), ...(staged?.junk ?? [])];
  const unseen = strays.filter((path) => !Object.hasOwn(journey.strays ?? {}, path));
  // A dialog names all that it decides about.
  for (let at = 0; at < unseen.length; at += 5) {
    const some = unseen.slice(at, at + 5);
    const title = `These look like secrets or junk:\n${listPaths(some)}`;
    const choice =
      dock.ctx.hasUI && !run.yes
        ? await queueDialog(dock, signal, (ui, signal) => ui.select(title, [LEAVE, TAKE], { signal }))
        : LEAVE;
    if (!choice) throw new Error(`You did not decide about ${listPaths(some)}.`);
    await run.save({ strays: { ...journey.strays, ...Object.fromEntries(some.map((it) => [it, choice === TAKE])) } });
  }
  const unwanted = strays.filter((path) => journey.strays?.[path] !== true);
  if (unwanted.length === 0) return staged;
  const input = unwanted.map((path) => `:(literal)${path}\0`).join("");
  await git(journey.root, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
  return read();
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
