// Which commit CI is about: the one that this branch last pushed.

import { apiPath, get } from "../../lib/domain/github/api.ts";
import { faultOf } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import { git, revParse, tryGit } from "../../lib/work/git/git.ts";
import { defaultBranch } from "../../lib/work/git/repo.ts";

export interface Target {
  /** Its name on GitHub. None when HEAD is detached. */
  branch?: string;
  /** The remote that it was pushed to, where git knows. */
  remote?: string;
  /** None when it was never pushed. */
  commit?: string;
  /** Local commits that `commit` lacks. */
  unpushed: number;
}

/** The branch's full name, or with HEAD detached its commit. It stays right after a checkout of something else. */
export async function currentRef(root: string): Promise<string> {
  const head = await revParse(root, "HEAD");
  if (!head) throw new Error(`${root} has no commits yet. Commit and push first.`);
  return (await tryGit(root, ["symbolic-ref", "--quiet", "HEAD"])).stdout.trim() || head;
}

export async function findPushedCommit(gh: Gh, ref: string): Promise<Target> {
  if (!ref.startsWith("refs/heads/")) {
    const holders = await git(gh.cwd, ["for-each-ref", "--count=1", "--contains", ref, "refs/remotes"]);
    return { commit: holders ? ref : undefined, unpushed: 0 };
  }
  const branch = ref.slice("refs/heads/".length);
  const pushed = (await fromRemoteTrackingRef(gh.cwd, ref, branch)) ?? {
    branch,
    commit: await tipOnGitHub(gh, branch),
  };
  if (!pushed.commit) return { branch, unpushed: 0 };
  const ahead = await tryGit(gh.cwd, ["rev-list", "--count", `${pushed.commit}..${ref}`, "--"]);
  return { ...pushed, unpushed: Number(ahead.stdout) };
}

async function fromRemoteTrackingRef(
  root: string,
  ref: string,
  branch: string,
): Promise<Omit<Target, "unpushed"> | undefined> {
  const format = "--format=%(push:remotename)%00%(upstream)%00%(upstream:remoteref)";
  const [remote, upstream = "", merge = ""] = (await git(root, ["for-each-ref", format, ref])).split("\0");
  for (const name of [remote, "origin"].filter(Boolean)) {
    const commit = await revParse(root, `refs/remotes/${name}/${branch}`);
    if (commit) return { branch, commit, remote: name };
  }
  // An upstream of another name is where the branch was pushed, or only what it was cut from.
  const other = merge.slice("refs/heads/".length);
  const commit = upstream.startsWith("refs/remotes/") ? await revParse(root, upstream) : undefined;
  if (!commit || [other, upstream.slice("refs/remotes/".length)].includes(`${await defaultBranch(root)}`)) return;
  return { branch: other, commit, remote: remote || undefined };
}

/** A single-branch clone, or a push to a URL, leaves no trace of the push here. */
export async function tipOnGitHub(gh: Gh, branch: string): Promise<string | undefined> {
  const path = apiPath`git/ref/heads/${branch}`.replaceAll("%2F", "/");
  const found = await get<{ object?: { sha: string } }>(gh, path).catch((error) => {
    // An empty repository answers 409.
    if (faultOf(error) !== "not-found" && faultOf(error) !== "refused") throw error;
  });
  return found?.object?.sha.match(/^[0-9a-f]{40,64}$/)?.[0];
}
