import { randomUUID } from "node:crypto";
import { chmod, mkdir, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import pLimit from "p-limit";
import { textOf } from "../../base/byte-string.ts";
import { codeOf } from "../../base/replace-file.ts";
import type { Dock } from "../../session/dock.ts";
import { git, revParse } from "../git/git.ts";
import type { LeftOut } from "../git/left-out.ts";
import type { Repo } from "../git/repo.ts";
import { boundedSnapshot, commitTree } from "../git/snapshot.ts";
import { checkOutWorktree, resetWorktree } from "../git/worktree.ts";
import type { LaneHost, LaneSpec } from "../lanes/types.ts";
import { thisPi } from "../process/records.ts";
import { worktreesFolder } from "../sandbox/lane-folders.ts";
import { addDependencies } from "./dependencies.ts";
import { laneSnapshot } from "./lane-tree.ts";
import { laneName } from "./name.ts";
import { saveWorktree, type Worktree, worktreesOf } from "./records.ts";
import { withPathsMoved } from "./relocate.ts";
import { removeWorktree } from "./remove.ts";
import { applySetupSettings } from "./setup.ts";
import type { SetupContext } from "./setup-context.ts";
import { fillSubmodules } from "./submodules.ts";

/** The user's present files, uncommitted work included, but for secret files. */
export interface StartingPoint {
  root: string;
  branch?: string;
  tree: string;
  commit: string;
  leftOut: LeftOut[];
}

export async function startingPoint({ root, head, branch }: Repo, signal?: AbortSignal): Promise<StartingPoint> {
  const { tree, leftOut } = await boundedSnapshot(root, { signal, withoutSecrets: true });
  const clean = tree === (await revParse(root, `${head}^{tree}`));
  return {
    root,
    branch,
    tree,
    leftOut,
    commit: clean ? head : await commitTree(root, tree, head, "Uncommitted work, as lanes got it"),
  };
}

/**
 * git cannot safely change its list of worktrees concurrently, so all such changes in this session run one at a time.
 */
export function withWorktreeLock<T>(dock: Dock, change: () => Promise<T>): Promise<T> {
  return dock.service("worktree-turns", () => pLimit(1))(change);
}

/**
 * Adds an empty worktree at `<repo>-swarm/<slug>` on `swarm/<slug>`. A name that is taken gets a number. Call it
 * within `withWorktreeLock`. If it fails, no folder, branch or record is left.
 */
export async function addWorktree(
  { root, commit, branch: from }: StartingPoint,
  title: string,
  { signal, ...about }: Pick<Worktree, "requestedBy" | "targetHead"> & { signal?: AbortSignal } = {},
): Promise<Worktree> {
  const recorded = new Set((await worktreesOf(root)).map(({ slug }) => slug));
  const branches = (await git(root, ["for-each-ref", "--format=%(refname)", "refs/heads/swarm"])).split("\n");
  if (branches.includes("refs/heads/swarm")) {
    throw new Error("A branch named swarm is in the way of swarm/<name>. Rename it: `git branch -m swarm NEW`.");
  }
  for (let n = 1; ; n++) {
    const slug = n === 1 ? laneName(title) : `${laneName(title)}-${n}`;
    const path = join(worktreesFolder(root), slug);
    const branch = `swarm/${slug}`;
    const taken = branches.some((ref) => `${ref}/`.startsWith(`refs/heads/${branch}/`));
    if (taken || recorded.has(slug) || !(await claimFolder(path))) continue;
    const names = { repo: root, slug, path, branch, title, from, ...about };
    const worktree: Worktree = {
      ...names,
      id: randomUUID(),
      base: commit,
      status: "running",
      summary: "",
      owner: thisPi(),
    };
    try {
      // The record comes before the branch, so that `/swarm clean` finds what a killed pi left.
      await saveWorktree({ ...worktree, filling: true });
      await checkOutWorktree(root, ["--no-track", "-b", branch], path, commit, signal);
      worktree.keepsModes = await keepsModes(join(path, ".git"));
      await saveWorktree(worktree);
      return worktree;
    } catch (error) {
      await removeWorktree({ worktree }).catch(() => {});
      throw error;
    }
  }
}

/** Makes the folder, private, since git gives the files in it none of the modes that guard the user's own. False if it is there already, as when another pi has just taken the name. */
async function claimFolder(path: string): Promise<boolean> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await mkdir(path, { mode: 0o700 });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

/** Tries it on a file of ours: some file systems show every file as executable, or none. */
async function keepsModes(file: string): Promise<boolean> {
  const { mode } = await stat(file);
  await chmod(file, mode ^ 0o100).catch(() => {});
  const flipped = (await stat(file)).mode !== mode;
  if (flipped) await chmod(file, mode);
  return flipped;
}

/**
 * Rewrites a lane's spec from the main checkout to this worktree, including the paths in its prompt and context files.
 */
export function laneInWorktree<S extends LaneSpec>({ repo, path }: Pick<Worktree, "repo" | "path">, spec: S): S {
  const moved = (text: string): string => withPathsMoved(text, [{ from: repo, to: path }]);
  return {
    ...spec,
    cwd: join(path, relative(repo, spec.cwd)),
    prompt: moved(spec.prompt),
    context: spec.context?.map((file) => ({ path: moved(file.path), content: moved(file.content) })),
  };
}

/** Makes the worktree ready to run the project. What that changes is not counted as the lane's work. */
export async function prepareWorktree(worktree: Worktree, host: LaneHost): Promise<undefined> {
  const { dock, signal } = host;
  const { repo, path, slug: label } = worktree;
  const site: SetupContext = {
    repo,
    path,
    label,
    signal,
    progress: (doing) => host.progress(doing),
    log: (text) => host.log(text),
  };
  worktree.submodules = await fillSubmodules(site);
  worktree.dependencies = await addDependencies(site, worktree.submodules);
  if (worktree.submodules.length + worktree.dependencies.length > 0) await saveWorktree(worktree);
  const { copy, setup } = dock.settings.swarm;
  if (copy.length === 0 && !setup) return;
  try {
    await applySetupSettings(dock, site, worktree.dependencies);
  } finally {
    worktree.readyAt = Date.now() + 1;
    const { tree, leftOut } = await laneSnapshot(worktree, { withoutSecrets: true });
    // Like the dependencies, the secret files that set-up brought are never part of the lane's change.
    worktree.dependencies.push(...leftOut.filter(({ why }) => why === "secret").map(({ path }) => textOf(path)));
    if (tree !== (await revParse(path, `${worktree.base}^{tree}`))) {
      worktree.base = await commitTree(path, tree, worktree.base, "Files that the worktree's set-up changed");
      await resetWorktree(path, worktree.base);
    }
    await saveWorktree(worktree);
  }
}
