import { asData, count, oneLine } from "../../lib/base/text.ts";
import { MAX_WATCHED, MAX_WATCHED_WITHOUT_GIT } from "../../lib/work/checkpoints/limits.ts";
import type { Gap } from "../../lib/work/checkpoints/types.ts";

const MAX_NAMED = 30;
const ASK = "If the task needs it, ask the user to widen the scope with /scope. Do not try another way.";

export const HOOK_REFUSAL = "pi-drydock stopped this commit: it holds junk or out-of-scope files.";
export const HOOK_UNANSWERED = "pi-drydock stopped this commit: pi did not answer its check.";

function listed(lines: string[]): string {
  const more = lines.length > MAX_NAMED ? [`and ${lines.length - MAX_NAMED} more`] : [];
  return asData("files", [...lines.slice(0, MAX_NAMED).map((line) => oneLine(line, 300)), ...more].join("\n"));
}

export function inProtected(folder: string): string {
  const instead = folder === ".git" ? "Use git's commands" : "Change the project's own source or its dependencies";
  return `Files inside ${folder} may not be edited or written. ${instead}, or ask the user.`;
}

export function outOfScope(path: string, scope: string): string {
  return `${oneLine(path, 300)} is out of scope: the user has limited changes to ${scope}. ${ASK}`;
}

export function changedOutside(files: string[], scope: string, meanwhile: boolean): string {
  const when = meanwhile ? "while this job ran, perhaps by the user" : "during this call";
  return `Out of scope: ${count(files.length, "file")} changed ${when}. The user has limited changes to ${scope}.\n${listed(files)}\nTell the user, who can restore them with /scope undo. Ask before you change more outside the scope.`;
}

function reasonOf(gap: Gap): string {
  if (gap.why === "failed") return oneLine(gap.message, 600);
  return `It has over ${count(MAX_WATCHED_WITHOUT_GIT, "file")} outside git, or ${count(MAX_WATCHED, "file")} in all.`;
}

export function cannotCompare(root: string, gap: Gap): string {
  const next =
    gap.why === "failed" ? "Mend that, or run `/scope off`." : "Run `git init`, ignore the bulk, or run `/scope off`.";
  return `${root} cannot be compared, so no command runs under a scope. ${reasonOf(gap)} ${next}`;
}

export function notCompared(gap: Gap): string {
  return `The work tree could not be compared, so this call may have changed files out of scope. ${reasonOf(gap)}`;
}

export function staged(files: string[]): string {
  return `Warning: this command staged files that should not be committed.\n${listed(files)}\nUnstage them with \`git reset -- PATH\`. A commit that holds them will be stopped.`;
}

export function commitStopped(files: string[]): string {
  return `The commit was stopped before it was made, because it would contain:\n${listed(files)}\nLeave them out (\`git reset -- PATH\` unstages), or ask the user. A merge, rebase, cherry-pick, revert or am that was stopped is still open: go on with --continue, or end it with --abort.`;
}

/** The user reads this too, in the dialog. */
export function wouldCommit(files: string): string {
  return `The commit would contain ${files}.`;
}

export const UNFORESEEN_COMMIT = "It may make a commit, and on Windows its files cannot be checked against the scope.";
