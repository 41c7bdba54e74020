// Finds the commit that a name stands for, here or on a remote.
import { oneLine } from "../../../../lib/base/text.ts";
import { git, revParse, tryGit } from "../../../../lib/work/git/git.ts";
import { observerOf } from "../observer.ts";
import { withHistory } from "./history.ts";
import { commitOf, fetchCommit, fetchRef, type Remote, remotesAt, type Site } from "./remote.ts";

export interface Named {
  commit: string;
  /** For a branch: its full ref, as it is or would be called here. */
  branch?: string;
  /** The remote that was asked for it. */
  remote?: Remote;
  /** Its remote did not answer, so it is as it was last fetched. */
  stale?: boolean;
}

const FULL_HASH = /^([\da-f]{40}|[\da-f]{64})$/i;

export function shortRef(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}

/** Local and remote-tracking branches, as the user would type them. */
export async function branchNames(root: string): Promise<string[]> {
  const format = "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)";
  const refs = await git(root, ["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"]);
  return refs.split("\n").filter(Boolean).map(shortRef);
}

export async function mustFind(site: Site, name: string): Promise<Named> {
  const named = await find(site, name);
  if (named) return named;
  // The review program takes no notes.
  const notes = observerOf(site.dock).commandFor ? "" : " Notes go after `--`.";
  const next = /^\d+$/.test(name) ? `A pull request is #${name}.` : "Check it with `git branch --all`.";
  throw new Error(
    `"${oneLine(name, 80)}" is no branch or commit, here or on a remote, so nothing was reviewed. ${next}${notes}`,
  );
}

export async function find(site: Site, name: string): Promise<Named | undefined> {
  if (/^[-^]|[\s\0]/.test(name)) return undefined;
  return (await findHere(site.root, name)) ?? (await findAncestor(site, name)) ?? findOnRemotes(site, name);
}

export async function findHere(root: string, name: string): Promise<Named | undefined> {
  // git would take a tag of the same name first.
  const isPlain = !/[~^:]|@\{|^(HEAD|@)$/.test(name);
  const local = isPlain && (await revParse(root, `refs/heads/${name}`));
  if (local) return { commit: local, branch: `refs/heads/${name}` };
  const commit = await commitOf(root, name);
  if (!commit) return undefined;
  if (/^(HEAD|@)$|[~^]/.test(name)) return { commit };
  const full = await tryGit(root, ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name]);
  return { commit, branch: full.stdout.match(/^refs\/(heads|remotes)\/.+/)?.[0] };
}

/** `HEAD~2` beyond the end of a shallow checkout, or `topic~2` of a branch that only a remote has. */
async function findAncestor(site: Site, name: string): Promise<Named | undefined> {
  const [, stem, steps] = name.match(/^([^~^]+)([~^][~^\d]*)$/) ?? [];
  const tip = stem && (await find(site, stem));
  if (!tip) return undefined;
  return withHistory(tip.remote ?? site, [tip.commit], async () => {
    const commit = await commitOf(site.root, tip.commit + steps);
    return commit ? { found: { commit }, isCertain: async () => true } : undefined;
  });
}

async function findOnRemotes(site: Site, name: string): Promise<Named | undefined> {
  if ((await tryGit(site.root, ["check-ref-format", `refs/heads/${name}`])).code !== 0) return undefined;
  const all = await remotesAt(site);
  const named = all.find((remote) => name.startsWith(`${remote.name}/`));
  const short = named ? name.slice(named.name.length + 1) : name;
  let failure: unknown;
  for (const remote of named ? [named] : all) {
    const tracking = (ref: string): string => ref.replace(/^refs\/heads\//, () => `refs/remotes/${remote.name}/`);
    try {
      if (FULL_HASH.test(name)) return { commit: await fetchCommit(remote, name), remote };
      const refs = short.startsWith("refs/") ? [short] : [`refs/heads/${short}`, `refs/tags/${short}`];
      const found = await fetchRef(remote, ...(short === "HEAD" ? [short] : refs));
      const branch = found?.ref.startsWith("refs/heads/") ? tracking(found.ref) : undefined;
      if (found) return { commit: found.commit, branch, remote };
    } catch (error) {
      site.signal?.throwIfAborted();
      failure ??= error;
    }
    const last = await findHere(site.root, tracking(`refs/heads/${short}`));
    if (last) return { ...last, stale: true };
  }
  if (failure) throw new Error(`"${oneLine(name, 80)}" is no branch or commit here. ${(failure as Error).message}`);
  return undefined;
}
