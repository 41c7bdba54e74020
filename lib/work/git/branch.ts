// Starts a branch from the freshly fetched default branch. Nothing is stashed, merged or forced, so no work can be lost.
import { count, listSome, messageOf, oneLine } from "../../base/text.ts";
import { type GitOptions, git, tryGit } from "./git.ts";
import { defaultBranch, openRepo, remotesOf, stripUrlCredentials, USUAL_DEFAULTS } from "./repo.ts";

const FETCH_MINUTES = 5;

export interface BranchOptions {
  /** Whether a branch of another name is the same piece of work, and so is taken up in place of a new one. */
  isSame?(branch: string): boolean;
  signal?: AbortSignal;
  sandbox?: GitOptions["sandbox"];
}

export interface StartedBranch {
  root: string;
  branch: string;
  /** `resumed`: it was there already, here or on the remote. */
  how: "created" | "resumed";
  /** What a local branch was made from, such as `origin/main`. None if it was here already. */
  base?: string;
  /** The remote that was fetched. */
  remote?: string;
  /** Commits that HEAD had and the branch lacks. They stay where they were. */
  leftBehind: number;
}

interface Remote {
  name: string;
  branches: string[];
  main?: string;
}

/**
 * Uncommitted work comes along, staged or not. Where it cannot, or the fetch fails, this throws and leaves the files,
 * the index and HEAD as they were. It needs the network and writes git's config, so the caller asks
 * the gate and `mayRunGit` first.
 */
export async function startBranch(folder: string, name: string, options: BranchOptions = {}): Promise<StartedBranch> {
  const { root, head, branch: current } = await openRepo(folder);
  if (/^(-|HEAD$)/.test(name) || (await tryGit(root, ["check-ref-format", `refs/heads/${name}`])).code !== 0) {
    throw new Error(`"${oneLine(name, 80)}" is no valid branch name. Use letters, digits, "-" and "/".`);
  }
  const isSame = (branch: string): boolean => branch === name || options.isSame?.(branch) === true;
  if (current && isSame(current)) return { root, branch: current, how: "resumed", leftBehind: 0 };
  if (!current) await refuseUnreachableCommits(root);
  const arrive = async (started: Omit<StartedBranch, "root" | "leftBehind">): Promise<StartedBranch> => {
    return { root, ...started, leftBehind: Number(await git(root, ["rev-list", "--count", `HEAD..${head}`, "--"])) };
  };

  const locals = (await git(root, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n");
  const local = onlyMatch(locals.filter(isSame), name);
  if (local) {
    await switchTo(root, [local], options);
    return arrive({ branch: local, how: "resumed" });
  }

  const remote = await queryRemote(root, options);
  if (!remote?.branches.length) {
    const base = await defaultBranch(root);
    if (!base)
      throw new Error(`${root} has no remote branch, and no default branch that git can tell. Branch by hand.`);
    await switchTo(root, ["--no-track", "--create", name, base], options);
    return arrive({ branch: name, how: "created", base });
  }

  const pushed = onlyMatch(remote.branches.filter(isSame), name);
  const source = pushed ?? remote.main;
  if (!source) throw new Error(`${remote.name} names no default branch. Set one there, or branch by hand.`);
  const [branch, base] = [pushed ?? name, `${remote.name}/${source}`];
  // Spelled out, because a single-branch clone fetches nothing else by itself.
  const refspec = `+refs/heads/${source}:refs/remotes/${base}`;
  await gitOverNetwork(root, ["fetch", "--no-recurse-submodules", "--", remote.name, refspec], options);
  await switchTo(root, ["--no-track", "--create", branch, `refs/remotes/${base}`], options);
  if (pushed) {
    await git(root, ["config", `branch.${branch}.remote`, remote.name]);
    await git(root, ["config", `branch.${branch}.merge`, `refs/heads/${branch}`]);
  }
  return arrive({ branch, how: pushed ? "resumed" : "created", base, remote: remote.name });
}

function onlyMatch(branches: string[], name: string): string | undefined {
  if (branches.includes(name)) return name;
  if (branches.length > 1) throw new Error(`Several branches are for this work: ${listSome(branches)}. Switch to one.`);
  return branches[0];
}

async function refuseUnreachableCommits(root: string): Promise<void> {
  const loose = Number(await git(root, ["rev-list", "--count", "HEAD", "--not", "--branches", "--remotes", "--tags"]));
  if (loose === 0) return;
  throw new Error(`HEAD is detached, with ${count(loose, "commit")} on no branch. Run \`git branch NAME\` first.`);
}

/** Asks the remote for its branches and its default branch, because our copy of its HEAD dates from the clone. */
async function queryRemote(root: string, options: BranchOptions): Promise<Remote | undefined> {
  const names = await remotesOf(root);
  const name = names.length < 2 ? names[0] : ["origin", "upstream"].find((it) => names.includes(it));
  if (names.length === 0) return undefined;
  if (!name)
    throw new Error(`None of the remotes (${listSome(names)}) is origin or upstream. Rename one, or branch by hand.`);
  const listed = await gitOverNetwork(root, ["ls-remote", "--symref", "--", name, "HEAD", "refs/heads/*"], options);
  const branches = [...listed.matchAll(/^\w+\trefs\/heads\/(.+)$/gm)].map(([, branch = ""]) => branch);
  const named = listed.match(/^ref: refs\/heads\/(.+)\tHEAD$/m)?.[1];
  return { name, branches, main: [named, ...USUAL_DEFAULTS].find((it) => it && branches.includes(it)) };
}

async function gitOverNetwork(
  root: string,
  args: string[],
  { signal: cancel, sandbox }: BranchOptions,
): Promise<string> {
  const deadline = AbortSignal.timeout(FETCH_MINUTES * 60_000);
  // ssh would otherwise ask for a passphrase on the terminal that pi is drawing.
  const env = { SSH_ASKPASS_REQUIRE: "force", SSH_ASKPASS: process.env.SSH_ASKPASS ?? "false" };
  return git(root, args, { env, sandbox, signal: AbortSignal.any([deadline, ...(cancel ? [cancel] : [])]) }).catch(
    (error) => {
      cancel?.throwIfAborted();
      const why = deadline.aborted ? `no end within ${FETCH_MINUTES} minutes` : messageOf(error);
      // The error is not kept as the cause, because git's output may hold a token in the remote's address.
      const said = stripUrlCredentials(why);
      throw new Error(`The fetch failed, so no branch was made. Get \`git fetch\` to work, then try again. (${said})`);
    },
  );
}

/** The switch cannot be cancelled once it has begun, because that would leave a half-finished checkout. */
async function switchTo(root: string, args: string[], { signal, sandbox }: BranchOptions): Promise<void> {
  signal?.throwIfAborted();
  // By default git overwrites an ignored file, such as .env, that the other branch tracks.
  const careful = ["--no-overwrite-ignore", "--no-guess", "--no-recurse-submodules"];
  const { code, stderr } = await tryGit(root, ["switch", ...careful, ...args], { sandbox, writes: [root] });
  if (code === 0) return;
  const files = [...stderr.matchAll(/^\t(.+)$/gm)].map(([, file = ""]) => file);
  if (files.length === 0) throw new Error(`git could not switch branches: ${oneLine(stderr, 600)}`);
  throw new Error(
    `Uncommitted work is in the way, so nothing was changed: ${listSome(files)}. Commit, stash or move it, then try again.`,
  );
}
