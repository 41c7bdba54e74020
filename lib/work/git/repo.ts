import { existsSync } from "node:fs";
import { normalize } from "node:path";
import { oneLine } from "../../base/text.ts";
import { git, revParse, tryGit } from "./git.ts";

export const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];

export interface Repo {
  /** The real path of the work tree. */
  root: string;
  head: string;
  /** None when HEAD is detached. */
  branch?: string;
}

export async function repoRoot(folder: string): Promise<string> {
  if (!existsSync(folder)) throw new Error(`${folder} does not exist. Check the path.`);
  const { code, stdout, stderr } = await tryGit(folder, ["rev-parse", "--show-toplevel"]);
  // On Windows git says C:/app, and every other path here is spelt C:\app.
  if (code === 0) return normalize(stdout.replace(/\n$/, ""));
  if (!stderr.includes("not a git repository")) throw new Error(`git cannot use ${folder}: ${oneLine(stderr, 600)}`);
  throw new Error(`${folder} is not a git repository. Start pi inside one, or run \`git init\` and commit.`);
}

/**
 * The repository that contains a folder. Throws if it has no commits, is in the middle of a merge, or has conflicts.
 */
export async function openRepo(folder: string): Promise<Repo> {
  const root = await repoRoot(folder);
  const [commits, conflicts, branch] = await Promise.all([
    git(root, ["cat-file", "--batch-check=%(objectname)"], { input: "HEAD\nMERGE_HEAD\n" }),
    git(root, ["ls-files", "--unmerged"]),
    git(root, ["branch", "--show-current"]),
  ]);
  const [head, merging] = commits.split("\n").map((line) => (line.endsWith(" missing") ? undefined : line));
  if (!head) throw new Error(`${root} has no commits yet. \`git commit --allow-empty -m init\` is enough to start.`);
  if (merging) throw new Error(`A merge is in progress in ${root}. Commit it, or run \`git merge --abort\`, first.`);
  if (conflicts) throw new Error(`${root} has unresolved conflicts. Resolve them first; \`git status\` lists them.`);
  return { root, head, branch: branch || undefined };
}

/** The branch that the remote calls its default, else the first of the usual names that exists. */
export async function defaultBranch(root: string): Promise<string | undefined> {
  const refs = await git(root, ["for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"]);
  const targets = new Map(refs.split("\n").map((line) => line.split(" ") as [string, string]));
  const remoteHeads = [...targets.keys()].filter((ref) => /^refs\/remotes\/.+\/HEAD$/.test(ref));
  const configured = (await tryGit(root, ["config", "init.defaultBranch"])).stdout.trim();
  const remotes = new Set([...targets.keys()].flatMap((ref) => ref.match(/^refs\/remotes\/([^/]+)/)?.[1] ?? []));
  const [remote] = remotes.size === 1 ? remotes : ["origin"];
  const candidates = [
    ...["refs/remotes/origin/HEAD", ...remoteHeads].map((ref) => targets.get(ref)),
    ...[configured, ...USUAL_DEFAULTS].flatMap((name) => [`refs/remotes/${remote}/${name}`, `refs/heads/${name}`]),
  ];
  return candidates.find((ref) => ref && targets.has(ref))?.replace(/^refs\/(heads|remotes)\//, "");
}

export interface NoBaseError extends Error {
  /** The message without its advice, for a caller that takes no `base`. */
  problem?: string;
}

function noBase(problem: string, advice: string): NoBaseError {
  return Object.assign(new Error(`${problem} ${advice}`), { problem });
}

/** Where this branch left `base`. */
export async function mergeBase(root: string, base?: string): Promise<{ commit: string; base: string }> {
  const name = base?.trim() || (await defaultBranch(root));
  if (!name) throw noBase(`${root} has no default branch that git can tell.`, "Name one as `base`.");
  const tip = (await revParse(root, `${name}^{commit}`)) ?? (await revParse(root, `origin/${name}^{commit}`));
  if (!tip)
    throw noBase(`"${oneLine(name, 80)}" is no branch or commit in ${root}.`, "Fetch it, or name another base.");
  const { code, stdout } = await tryGit(root, ["merge-base", "HEAD", tip]);
  if (code !== 0) throw noBase(`HEAD shares no history with ${name} in ${root}.`, "Deepen the clone, or name another.");
  return { commit: stdout.trim(), base: name };
}

/**
 * Where this branch's own work begins. A branch and its copy on a remote often differ, and the one that lags would
 * count other people's commits as this branch's. So this is the later of their fork points.
 */
export async function forkPoint(root: string, base?: string): Promise<{ commit: string; base: string }> {
  let latest = await mergeBase(root, base);
  for (const twin of await counterpartRefs(root, latest.base)) {
    const commit = (await tryGit(root, ["merge-base", "HEAD", twin])).stdout.trim();
    if (!commit || commit === latest.commit) continue;
    const isLater = (await tryGit(root, ["merge-base", "--is-ancestor", latest.commit, commit])).code === 0;
    if (isLater) latest = { commit, base: twin.replace(/^refs\/(heads|remotes)\//, "") };
  }
  return latest;
}

/**
 * The local and remote refs of the branch with this name. The list is empty if that branch is checked out, and never
 * includes the checked-out branch.
 */
async function counterpartRefs(root: string, given: string): Promise<string[]> {
  const [full, remotes, listed] = await Promise.all([
    tryGit(root, ["rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", given]),
    remotesOf(root),
    git(root, ["for-each-ref", "--format=%(HEAD) %(refname) %(upstream)", "refs/heads", "refs/remotes"]),
  ]);
  const refs = listed.split("\n").map((line) => {
    const [ref = "", upstream] = line.slice(2).split(" ");
    return { ref, upstream, checkedOut: line.startsWith("*") };
  });
  // `heads/main`, `refs/heads/main` and `origin/HEAD` all name a branch. One that only a remote has keeps its name.
  const name = full.stdout.trim().replace(/^refs\/(heads|remotes)\//, "") || given;
  const remote = remotes.find((it) => name.startsWith(`${it}/`));
  const branch = remote ? name.slice(remote.length + 1) : name;
  const local = refs.find(({ ref }) => ref === `refs/heads/${branch}`);
  if (local?.checkedOut) return [];
  const onRemotes = ["origin", "upstream"].map((it) => `refs/remotes/${it}/${branch}`);
  const twins = [local?.ref, local?.upstream, ...onRemotes];
  return refs.filter(({ ref, checkedOut }) => !checkedOut && twins.includes(ref)).map(({ ref }) => ref);
}

export async function remotesOf(root: string): Promise<string[]> {
  return (await git(root, ["remote"])).split("\n").filter(Boolean);
}

/** A remote's address in git's output may hold a token. */
export function stripUrlCredentials(output: string): string {
  return output.replace(/\/\/[^\s/]*@/g, "//");
}
