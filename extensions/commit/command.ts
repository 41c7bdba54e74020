// The dialogs of /commit and /commit-all.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, listSome, messageOf, oneLine, stripControls } from "../../lib/base/text.ts";
import { type CommitModel, commitModel, writeMessage } from "../../lib/domain/commit/message.ts";
import { purposeInConversation } from "../../lib/domain/commit/purpose.ts";
import { stageAll, unstagedFiles } from "../../lib/domain/commit/stage-all.ts";
import { describeHeld, listPaths, readStaged, type Staged } from "../../lib/domain/commit/staged.ts";
import { commitOnScreen, stoppable } from "../../lib/domain/commit/wait.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { permitCommand } from "../../lib/work/gate/permit.ts";
import { configNamesProgram } from "../../lib/work/git/config-programs.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { secretsBetween } from "../../lib/work/secrets/in-commits.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";
import { HOW_TO_TRUST, NOT_TRUSTED } from "../../lib/work/trust/words.ts";
import { forgetMessage, keepMessage, keptMessage } from "./kept-message.ts";

const MAX_GUIDANCE = 8000;

interface CommitReport {
  text: string;
  level?: "warning";
  /** Nothing is left staged. */
  clean?: boolean;
}

const NO_SCREEN =
  "Nothing was staged or committed: you must confirm the message, and this mode cannot ask. Run it in pi's terminal UI, or use `git commit`.";
const CANCELLED: CommitReport = { text: "Cancelled. Nothing was committed." };

export async function commitCommand(
  dock: Dock,
  ctx: ExtensionContext,
  args: string,
  what: "staged" | "all",
): Promise<void> {
  const guidance = args.trim();
  const running = dock.service("commit", () => ({ now: false }));
  if (!ctx.hasUI) throw new Error(NO_SCREEN);
  if (running.now) throw new Error("A commit is under way. Finish or cancel that first.");
  if (guidance.length > MAX_GUIDANCE) throw new Error("The guidance is over 8,000 characters. Shorten it.");
  let stagedByUs = false;
  const run = async (): Promise<CommitReport> => {
    const root = await repoRoot(ctx.cwd);
    await permitCommand(dock, { command: `${what === "all" ? "git add --all && " : ""}git commit` }, { typed: true });
    const writer = await commitModel(dock);
    if (!(await confirmGitPrograms(dock, root))) return CANCELLED;
    const files = what === "all" ? await unstagedFiles(root, dock.closing) : [];
    if (files.length > 0) {
      if (!(await confirm(dock, `Stage ${count(files.length, "file")}?`, listPaths(files, Infinity)))) {
        return { text: "Cancelled. Nothing was staged." };
      }
      await stoppable(dock, "Staging…", (signal) => stageAll(root, signal));
      stagedByUs = true;
    }
    const staged = await readStaged(dock, root, dock.closing);
    if (staged) return commit(dock, staged, writer, guidance);
    const text = what === "all" ? "Nothing to commit." : "Nothing is staged. Use `git add`, or /commit-all.";
    return { text, level: "warning", clean: true };
  };
  const stillStaged = (): string => (stagedByUs ? "\nEverything stays staged; `git reset` unstages it." : "");
  running.now = true;
  const ending = await run()
    .catch((cause): CommitReport => {
      if (cause?.name === "AbortError") return CANCELLED;
      throw new Error(messageOf(cause) + stillStaged(), { cause });
    })
    .finally(() => {
      running.now = false;
    });
  if (!dock.closing.aborted) await say(ctx, ending.text + (ending.clean ? "" : stillStaged()), ending.level);
}

function confirm(dock: Dock, title: string, body: string, risky = false): Promise<boolean | undefined> {
  return queueDialog(dock, undefined, (ui, signal) => ui.confirm(title, body, { signal, risky }));
}

function edit(dock: Dock, title: string, draft: string): Promise<string | undefined> {
  return queueDialog(dock, undefined, async (ui) => {
    const text = await ui.editor(title, draft);
    return text && stripControls(text).trim();
  });
}

async function commit(dock: Dock, staged: Staged, writer: CommitModel, guidance: string): Promise<CommitReport> {
  if (!(await confirmJunkAndSecrets(dock, staged))) return CANCELLED;
  const settled = await draftAndEditMessage(dock, staged, writer, guidance);
  if (!settled) return CANCELLED;
  const { message, edited } = settled;
  const files = count(staged.files.length, "file");
  const target = oneLine(staged.branch, 60) || "a detached HEAD";
  const title = `Commit ${staged.mergeHead ? `the merge, ${files},` : files} to ${target}?`;
  const kept = "The message is kept for the next /commit.";
  const shown = editorOf(dock) ? message : oneLine(message.split("\n")[0] ?? "", 160);
  if (!(await confirm(dock, title, shown + secretInMessage(dock, message)))) {
    if (!edited) return CANCELLED;
    await keepMessage(staged, message, guidance);
    return { text: `${CANCELLED.text} ${kept}` };
  }
  // The message is saved before git runs the hooks, so that it survives if pi is killed while they run.
  await keepMessage(staged, message, guidance);
  const outcome = await commitOnScreen(dock, staged, message);
  if (outcome.kind === "stopped") {
    const text = `${CANCELLED.text} ${kept}`;
    return outcome.warning ? { text: `${text}\n${outcome.warning}`, level: "warning" } : { text };
  }
  if (outcome.kind === "failed") {
    throw new Error(`git did not commit:\n${outcome.output || "A hook failed and printed nothing."}\n${kept}`);
  }
  await forgetMessage(staged);
  if (outcome.kind === "committed") {
    const warning = await secretsFromHooks(dock, staged, outcome.id);
    const text = `${outcome.output}\nCommitted ${outcome.id} ${oneLine(outcome.subject)}${warning}`.trim();
    return { text, clean: true, level: warning ? "warning" : undefined };
  }
  // The message no longer describes what is staged, so it is shown here and not offered again.
  const text = `${outcome.what} meanwhile, so nothing was committed.`;
  throw new Error(`${text} Run /commit again. The message was:\n${message}`);
}

/**
 * Even listing the changes can run a git filter. The user is asked only once in a conversation, since tools such as
 * husky make such settings common.
 */
async function confirmGitPrograms(dock: Dock, root: string): Promise<boolean> {
  const accepted = dock.service("commit-programs", () => new Set<string>());
  if (accepted.has(root) || isTrustedByUser(dock) || !(await configNamesProgram(root, dock.closing))) return true;
  const why = `${NOT_TRUSTED}, and its git configuration names some, such as hooks or filters. ${HOW_TO_TRUST}`;
  if (await confirm(dock, "Let git run this project's programs?", why, true)) accepted.add(root);
  return accepted.has(root);
}

async function confirmJunkAndSecrets(dock: Dock, { junk, secrets }: Staged): Promise<boolean> {
  const lines = [
    ...secrets.map((file) => `Secret: ${describeHeld(file)}`),
    ...(junk.length > 0 ? [`Junk: ${listPaths(junk, Infinity)}`] : []),
  ];
  return lines.length === 0 || Boolean(await confirm(dock, "Commit these too?", lines.join("\n"), true));
}

/** The draft is masked, but the user may have typed a secret into the message. */
function secretInMessage(dock: Dock, message: string): string {
  const found = secretGuard(dock)
    .find(message)
    .find(({ certainty }) => certainty !== "possible");
  return found ? `\nThe message holds a secret: ${oneLine(found.what)}.` : "";
}

/** A hook can add to the commit after the user has agreed to it. */
async function secretsFromHooks(dock: Dock, { root, tree }: Staged, commit: string): Promise<string> {
  const added = await secretsBetween(secretGuard(dock), root, { base: tree, tree: commit });
  if (added.length === 0) return "";
  return `\nA hook added secrets to the commit: ${listSome(added.map(describeHeld))}. Take them out before you push.`;
}

/** The kept message unless there is new guidance, else the model's; either as the user edited it. */
async function draftAndEditMessage(
  dock: Dock,
  staged: Staged,
  writer: CommitModel,
  guidance: string,
): Promise<{ message: string; edited: boolean } | undefined> {
  const kept = await keptMessage(staged);
  if (kept && (!guidance || guidance === kept.guidance)) {
    const since = kept.outdated ? "; the staged files have changed since" : "";
    const message = await edit(
      dock,
      `Commit message, kept from last time${since}. Empty it for a new one`,
      kept.message,
    );
    if (message === undefined) return undefined;
    if (message) return { message, edited: true };
    await forgetMessage(staged);
  }
  const purpose = await purposeInConversation(dock, staged.root);
  const draft = await stoppable(dock, `Writing the message with ${writer.name}…`, (signal) =>
    writeMessage(dock, staged, { writer, guidance, purpose, signal }),
  );
  const message = await edit(dock, "Commit message", draft);
  return message ? { message, edited: message !== draft } : undefined;
}
