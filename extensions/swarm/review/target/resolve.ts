// Turns a target's name into the two commits that are compared.
import { lazy } from "../../../../lib/base/lazy.ts";
import { oneLine } from "../../../../lib/base/text.ts";
import { git, tryGit } from "../../../../lib/work/git/git.ts";
import { defaultBranch } from "../../../../lib/work/git/repo.ts";
import { mergeBaseOf, parentsOf, withHistory } from "./history.ts";
import { findHere, mustFind, type Named, shortRef } from "./names.ts";
import { commitOf, fetchRef, isShallow, remotesAt, type Site } from "./remote.ts";
import { type Resolved, span } from "./target.ts";
import { isPull, rangeIn } from "./words.ts";

/** With `base`, a branch or a commit is reviewed from where it left that one. */
export async function resolveTarget(site: Site, name: string, base?: string): Promise<Resolved> {
  const range = rangeIn(name);
  if (base && (isPull(name) || range))
    throw new Error(`${oneLine(name, 80)} has a base of its own, so nothing was reviewed. Leave \`base\` out.`);
  if (isPull(name)) return (await lazy(() => import("./pull.ts"))).resolvePull(site, name);
  if (range) return resolveRange(site, name, range);
  const named = await mustFind(site, name);
  return named.branch || base ? resolveBranch(site, name, named, base) : resolveCommit(site, name, named);
}

/** As `git diff` reads it. */
async function resolveRange(
  site: Site,
  name: string,
  { from, to, fromMergeBase }: NonNullable<ReturnType<typeof rangeIn>>,
): Promise<Resolved> {
  const [startHere, endHere] = await Promise.all([from, to].map((it) => findHere(site.root, it)));
  // One after the other, since each may fetch.
  const [start, end] = [startHere ?? (await mustFind(site, from)), endHere ?? (await mustFind(site, to))];
  const head = end.commit;
  const base = fromMergeBase ? await mergeBaseOf(end.remote ?? site, head, [start.commit]) : start.commit;
  if (!base) throw new Error(`${from} and ${to} share no history. ${from}..${to} compares their files.`);
  const undoes =
    !fromMergeBase &&
    (await tryGit(site.root, ["merge-base", "--is-ancestor", base, head])).code !== 0 &&
    !(await isShallow(site.root));
  const remark = undoes ? `, where what only ${from} has counts as removed (${from}...${to} leaves that out)` : "";
  return {
    target: { kind: "range", name, base, head, rulesFrom: start.commit, key: name },
    description: `range ${name} (${span(base, head)}${staleRemark(start, end)})${remark}`,
  };
}

/** A merge is compared with its first parent, and a root commit with no files at all. */
async function resolveCommit(site: Site, name: string, { commit: head, remote }: Named): Promise<Resolved> {
  const { root } = site;
  const [parent, ...merged] = await parentsOf(root, head);
  const base = parent ?? (await git(root, ["hash-object", "-t", "tree", "--stdin"], { input: "" }));
  if (parent) {
    await withHistory(remote ?? site, [head], async () =>
      (await commitOf(root, parent)) ? { found: parent, isCertain: async () => true } : undefined,
    );
  }
  const short = head.slice(0, 8);
  const called = head.startsWith(name.toLowerCase()) ? short : `${name} (${short})`;
  const remark = merged.length > 0 ? ", a merge, against its first parent" : parent ? "" : ", which has no parent";
  return {
    target: { kind: "commit", name, base, head, rulesFrom: base, key: head },
    description: `commit ${called}${remark}`,
  };
}

async function resolveBranch(site: Site, name: string, named: Named, given?: string): Promise<Resolved> {
  const { commit: head, branch, remote } = named;
  const bases = await basesFor(site, named, given);
  const tips = bases.map(({ commit }) => commit);
  const against = shortRef(bases[0]?.branch ?? given ?? "");
  const base = await mergeBaseOf(remote ?? site, head, tips);
  if (!base) throw new Error(`${name} shares no history with ${against}. Name another \`base\`.`);
  const called = branch ? `branch ${shortRef(branch)}` : name;
  const key = branch ? await withoutRemote(site, branch) : head;
  return {
    target: { kind: "branch", name, base, head, rulesFrom: await latestOf(site, tips), key },
    description: `${called} since it left ${against} (${span(base, head)}${staleRemark(named)})`,
  };
}

/**
 * The base branch, and its copies here and on remotes. One that lags would count other people's commits as the
 * branch's own, so the latest fork point of them all is taken.
 */
async function basesFor(site: Site, { branch, remote }: Named, given?: string): Promise<Named[]> {
  const remotes = await remotesAt(site);
  const name = given ?? (await defaultBranch(site.root)) ?? (remotes[0] && `${remotes[0].name}/HEAD`);
  if (!name) throw new Error(`${site.root} has no default branch that git can tell. Name one as \`base\`.`);
  const first = await mustFind(site, name);
  if (!first.branch) return [first];
  const short = await withoutRemote(site, first.branch);
  const refs = [`refs/heads/${short}`, `refs/remotes/origin/${short}`, `refs/remotes/upstream/${short}`];
  const copies = await Promise.all(refs.map((ref) => findHere(site.root, ref)));
  // A branch that has just been fetched may have left the base at a commit that the copies here do not have yet.
  const fresh = remote && !first.remote ? await fetchRef(remote, `refs/heads/${short}`) : undefined;
  const others: Named[] = [first, ...copies].flatMap((it) => (it && it.branch !== branch ? [it] : []));
  if (fresh) others.push({ commit: fresh.commit, branch: first.branch });
  return others.length > 0 ? others : [first];
}

/** Where the copies of a branch have parted, the last one counts, which is a remote's. */
async function latestOf({ root }: Site, tips: string[]): Promise<string> {
  const latest = (await git(root, ["merge-base", "--independent", ...tips])).split("\n");
  return tips.findLast((tip) => latest.includes(tip)) as string;
}

async function withoutRemote(site: Site, ref: string): Promise<string> {
  const prefixes = (await remotesAt(site)).map(({ name }) => `refs/remotes/${name}/`);
  return ref.slice((prefixes.find((prefix) => ref.startsWith(prefix)) ?? "refs/heads/").length);
}

function staleRemark(...named: Named[]): string {
  return named.some(({ stale }) => stale) ? ", as last fetched" : "";
}
