// The branch and where it goes.

import { isSecretPath } from "../../lib/base/secrets/files.ts";
import { count, listSome } from "../../lib/base/text.ts";
import { listPaths } from "../../lib/domain/commit/staged.ts";
import { junkAmong } from "../../lib/domain/junk.ts";
import { git, splitNul, tryGit } from "../../lib/work/git/git.ts";
import { mergeBase, remotesOf } from "../../lib/work/git/repo.ts";
import { diffStat } from "../../lib/work/git/snapshot.ts";
import { isAmong } from "./changes.ts";
import { type Journey, openItems } from "./journey.ts";
import type { Run } from "./run.ts";
import { type Permit, permit } from "./shell.ts";

/** `main`, for `origin/main` as for `main`. */
export async function withoutRemote(root: string, name: string): Promise<string> {
  const remote = (await remotesOf(root)).find((it) => name.startsWith(`${it}/`));
  return remote ? name.slice(remote.length + 1) : name;
}

/** None if the repository has no remote. */
export async function pushRemote({ root, branch }: Journey): Promise<string | undefined> {
  const remotes = await remotesOf(root);
  const setting = async (key: string): Promise<string> => (await tryGit(root, ["config", key])).stdout.trim();
  const named = await Promise.all([`branch.${branch}.pushRemote`, "remote.pushDefault"].map(setting));
  const remote = [...named, "origin"].find((it) => remotes.includes(it));
  if (remote || remotes.length < 2) return remote ?? remotes[0];
  throw new Error(`None of the remotes (${listSome(remotes)}) is origin. Name one: git config remote.pushDefault NAME`);
}

export async function forkPoint({ root, base }: Journey): Promise<string> {
  return (await mergeBase(root, base)).commit;
}

/** The subjects of the branch's own commits, oldest first. */
export async function commitSubjects(journey: Journey): Promise<string[]> {
  const log = ["log", "-z", "--reverse", "--no-show-signature", "--encoding=UTF-8", "--format=%s"];
  return splitNul(await git(journey.root, [...log, `${await forkPoint(journey)}..HEAD`, "--"]));
}

/** Secret and junk files that a commit since `since` adds or changes, even if a later one removes them. */
export async function secretsAndJunkSince({ dock, journey }: Run, since: string[]): Promise<string[]> {
  const { root, strays = {} } = journey;
  const log = ["log", "-z", "--format=", "--no-show-signature", "--name-only", "--no-renames", "--diff-filter=d"];
  const paths = [...new Set(splitNul(await git(root, [...log, "HEAD", "--not", ...since, "--"])))];
  const junk = await junkAmong(root, paths, dock.settings.scope.junk, await forkPoint(journey));
  const accepted = Object.keys(strays).filter((path) => strays[path]);
  return [...new Set([...paths.filter(isSecretPath), ...junk])].filter((path) => !isAmong(accepted, path));
}

/** `permit` for a command that publishes the work. The first such command of a journey asks the user to confirm. */
export async function permitPublishing(run: Run, command: string, heading: string): Promise<Permit> {
  const { journey } = run;
  if (journey.approved) return permit(run, command);
  const [subjects, stat] = await Promise.all([
    commitSubjects(journey),
    diffStat(journey.root, await forkPoint(journey), "HEAD"),
  ]);
  const open = openItems(journey).length;
  const detail = [
    `${count(subjects.length, "commit")}, ${count(stat.files.length, "file")}, +${stat.added} -${stat.removed}: ${listPaths(stat.files, 5)}`,
    open > 0 ? `Left open: ${count(open, "point")}. Say no to read them.` : "Nothing is left open.",
    "An open pull request is taken up. Repairs for CI are pushed too.",
  ];
  const allowed = await permit(run, command, { heading, detail: detail.join("\n") });
  await run.save({ approved: true });
  return allowed;
}
