// The verdict on a call whose changes cannot be known beforehand: a command, or another package's tool.
import { onWindows } from "../../lib/host/windows.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import type { Decision, Terms, Verdict } from "../../lib/work/gate/rule.ts";
import { Commits, shortList, wholeList } from "./commits.ts";
import { predictCommit, READING, stepsOf } from "./git-calls.ts";
import { hooksOf } from "./hooks.ts";
import { UNFORESEEN_COMMIT, wouldCommit } from "./prompt.ts";
import { type Scope, scopeTest } from "./scope.ts";
import { COMMITTING } from "./scripts.ts";
import { watchStaged } from "./staged.ts";
import { watchTree } from "./watch.ts";

/**
 * A git named by its path, a command that sets PATH, and a login shell all bypass the `git` wrapper that we put on
 * PATH.
 */
const OWN_PATH = /\/git\s|\bPATH=|sh\s+(-\w*l|--login)/;

export async function judgeRun(
  dock: Dock,
  scope: Scope | null,
  root: string,
  facts: Facts,
  signal?: AbortSignal,
): Promise<Verdict | undefined> {
  const { shell } = facts;
  const namesGit = shell !== undefined && /\bgit\b/.test(shell.command);
  const { steps, complete } = namesGit ? stepsOf(shell) : { steps: [], complete: true };
  const mayWrite = !complete || steps.some(({ action }) => action && !READING.includes(action));
  if (!scope && !mayWrite) return undefined;
  const commits = new Commits(dock, { root, inScope: scope ? scopeTest(scope, root) : undefined }, facts);
  const foreseen = await predictCommit(steps);
  const files = foreseen ? await commits.unwanted(foreseen.repo, foreseen.paths) : [];
  // The hooks are shell scripts behind symbolic links.
  const hooked = shell !== undefined && !onWindows();
  const mayCommit = !complete || steps.some(({ action = "" }) => COMMITTING.includes(action) || /[^a-z-]/.test(action));

  const decided = async ({ allowed }: Decision): Promise<Terms | undefined> => {
    if (!allowed) return undefined;
    commits.allow(files);
    const compare = scope && (await watchTree(dock, scope, root, facts));
    const compareStaged = await watchStaged(dock, steps, commits, scope ? root : undefined);
    const everyGit =
      steps.some(({ action }) => COMMITTING.includes(action ?? "")) && OWN_PATH.test(shell?.command ?? "");
    return {
      env: hooked
        ? hooksOf(dock).envFor(commitCheck(commits, mayWrite ? undefined : root, signal), everyGit)
        : undefined,
      async after(outcome) {
        const changed = await compare?.(outcome);
        await compareStaged();
        return [changed, ...commits.takeNotes()].filter(Boolean).join("\n");
      },
    };
  };
  if (scope && !hooked && mayCommit && !foreseen) return { outcome: "ask", reason: UNFORESEEN_COMMIT, decided };
  return files.length > 0
    ? { outcome: "ask", reason: wouldCommit(shortList(files)), shows: { why: wouldCommit(wholeList(files)) }, decided }
    : { outcome: "run", decided };
}

/**
 * A command that does not mention git may be a test suite with repositories of its own, so only its commits in the
 * repository `only` are checked.
 */
function commitCheck(
  commits: Commits,
  only?: string,
  signal?: AbortSignal,
): (repo: string, paths: string[]) => Promise<boolean> {
  // A background job goes on after Esc ends the run that started it, so an aborted signal must not cancel its question.
  return async (repo, paths) =>
    (only && repo !== only) || commits.mayCommit(repo, paths, signal?.aborted ? undefined : signal);
}
