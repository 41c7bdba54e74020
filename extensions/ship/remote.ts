// The branch and where it goes.

import { listSome } from "../../lib/base/text.ts";
import { git, splitNul, tryGit } from "../../lib/work/git/git.ts";
import { mergeBase, remotesOf } from "../../lib/work/git/repo.ts";
import type { Journey } from "./journey.ts";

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
