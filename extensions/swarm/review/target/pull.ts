// The commits of a pull request. GitHub names them, and one of the user's remotes supplies them.
import { messageOf } from "../../../../lib/base/text.ts";
import { type FoundPull, findPull, type PullAddress } from "../../../../lib/domain/github/pull-lookup.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import { mergeBaseOf } from "./history.ts";
import { commitOf, fetchCommit, fetchRef, type Remote, remotesAt, type Site } from "./remote.ts";
import { type Resolved, span } from "./target.ts";

export async function resolvePull(site: Site, name: string): Promise<Resolved> {
  const found = await findPull(site.dock, site.root, name, site.signal);
  const { address: pull, head, base: into } = found;
  const called = `pull request ${pull.owner}/${pull.repo}#${pull.number}`;
  const own = await ownRemote(site, pull);
  const remote = own ? await fetchPull(own, found) : await fetchFromMirrors(site, found, called);
  const base = await mergeBaseOf(remote ?? site, head.commit, [into.commit]);
  if (!base) throw new Error(`The ${called} shares no history with its base. Review it as a range, A..B.`);
  if (base === head.commit)
    throw new Error(`The base of ${called} has all of its commits. Review the commit that merged it, or a range.`);
  // Once it is merged, the base branch has the change's own rules.
  const rulesFrom = (own && found.state !== "merged" && (await tipOf(own, into.branch))) || into.commit;
  return {
    target: { kind: "pull", name, base, head: head.commit, rulesFrom, key: pull.url.toLowerCase(), pull },
    description: `${called} (${span(base, head.commit)})`,
  };
}

/** The remote whose address names the repository. */
async function ownRemote(site: Site, { owner, repo }: PullAddress): Promise<Remote | undefined> {
  for (const remote of await remotesAt(site)) {
    const { stdout } = await tryGit(site.root, ["config", "--get", `remote.${remote.name}.url`]);
    const path = stdout.trim().replace(/(\.git)?\/*$/, "");
    if (path.split(/[:/]/).slice(-2).join("/").toLowerCase() === `${owner}/${repo}`.toLowerCase()) return remote;
  }
  return undefined;
}

async function fetchPull(remote: Remote, { address, head, base }: FoundPull): Promise<Remote> {
  await fetchCommit(remote, head.commit, `refs/pull/${address.number}/head`);
  await fetchCommit(remote, base.commit);
  return remote;
}

/** Any remote may be a mirror of the repository, or have its old name. None is needed if the commits are here. */
async function fetchFromMirrors(site: Site, pull: FoundPull, called: string): Promise<Remote | undefined> {
  const has = await Promise.all([pull.head, pull.base].map(({ commit }) => commitOf(site.root, commit)));
  if (has.every(Boolean)) return undefined;
  let cause: unknown;
  for (const remote of await remotesAt(site)) {
    try {
      return await fetchPull(remote, pull);
    } catch (error) {
      site.signal?.throwIfAborted();
      cause ??= error;
    }
  }
  const { host, owner, repo } = pull.address;
  const advice = `Run this in a clone of it, or \`git remote add upstream https://${host}/${owner}/${repo}\`.`;
  const why = cause ? ` (${messageOf(cause)})` : "";
  throw new Error(`No remote is ${owner}/${repo}, so ${called} was not reviewed. ${advice}${why}`, { cause });
}

/** Nothing if the remote does not say. A checkout that has the commits can be reviewed without a login for git. */
async function tipOf(remote: Remote, branch: string): Promise<string | undefined> {
  const tip = await fetchRef(remote, `refs/heads/${branch}`).catch(() => undefined);
  remote.signal?.throwIfAborted();
  return tip?.commit;
}
