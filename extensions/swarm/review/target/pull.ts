// The two commits of a pull request. GitHub names them, and one of the user's remotes supplies them.
import { messageOf } from "../../../../lib/base/text.ts";
import { findPull, type PullAddress } from "../../../../lib/domain/github/pull-lookup.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import { mergeBaseOf } from "./history.ts";
import { commitOf, fetchCommit, type Remote, remotesAt, type Site } from "./remote.ts";
import { type Resolved, span } from "./target.ts";

export async function resolvePull(site: Site, name: string): Promise<Resolved> {
  const { address: pull, head, base: into } = await findPull(site.dock, site.root, name, site.signal);
  const { host, owner, repo, number } = pull;
  const called = `pull request ${owner}/${repo}#${number}`;
  const { remote, isOwn } = await remoteFor(site, pull);
  try {
    const has = await Promise.all([head, into].map(({ commit }) => commitOf(site.root, commit)));
    if (!has.every(Boolean)) {
      if (!remote) throw new Error("This repository has no remote.");
      await fetchCommit(remote, head.commit, `refs/pull/${number}/head`);
      await fetchCommit(remote, into.commit);
    }
  } catch (cause) {
    if (isOwn || site.signal?.aborted) throw cause;
    const advice = `Run this in a clone of it, or \`git remote add upstream https://${host}/${owner}/${repo}\`.`;
    throw new Error(`No remote is ${owner}/${repo}, so ${called} was not reviewed. ${advice} (${messageOf(cause)})`, {
      cause,
    });
  }
  const base = await mergeBaseOf(remote ?? site, head.commit, [into.commit]);
  if (!base) throw new Error(`The ${called} shares no history with its base. Review it as a range, A..B.`);
  if (base === head.commit)
    throw new Error(`The base of ${called} has all of its commits. Review the commit that merged it, or a range.`);
  return {
    target: { kind: "pull", name, base, head: head.commit, key: pull.url.toLowerCase(), pull },
    description: `${called} (${span(base, head.commit)})`,
  };
}

/** The remote whose address names the repository. Failing that the usual one, which may be a mirror of it. */
async function remoteFor(site: Site, { owner, repo }: PullAddress): Promise<{ remote?: Remote; isOwn: boolean }> {
  const remotes = await remotesAt(site);
  for (const remote of remotes) {
    const { stdout } = await tryGit(site.root, ["config", "--get", `remote.${remote.name}.url`]);
    const path = stdout.trim().replace(/(\.git)?\/*$/, "");
    if (path.split(/[:/]/).slice(-2).join("/").toLowerCase() === `${owner}/${repo}`.toLowerCase())
      return { remote, isOwn: true };
  }
  return { remote: remotes[0], isOwn: false };
}
