import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import pLimit from "p-limit";
import { slugify } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { git, revParse } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import { commitTree, snapshot } from "../git/snapshot.ts";
import { checkOutWorktree, resetWorktree } from "../git/worktree.ts";
import type { LaneHost, LaneSpec } from "../lanes/types.ts";
import { thisPi } from "../process/records.ts";
import { worktreesFolder } from "../sandbox/lane-folders.ts";
import { addDependencies } from "./dependencies.ts";
import { laneTree } from "./lane-tree.ts";
import { saveWorktree, type Worktree, worktreesOf } from "./records.ts";
import { withPathsMoved } from "./relocate.ts";
import { applySetupSettings } from "./setup.ts";
import type { SetupContext } from "./setup-context.ts";
import { fillSubmodules } from "./submodules.ts";

/** The user's present files, uncommitted work included. */
export interface StartingPoint {
  root: string;
  branch?: string;
  tree: string;
  commit: string;
}

const MAX_SAME_NAME = 100;

export async function startingPoint({ root, head, branch }: Repo): Promise<StartingPoint> {
  const tree = await snapshot(root);
  const clean = tree === (await revParse(root, `${head}^{tree}`));
  return {
    root,
    branch,
    tree,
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
 * within `withWorktreeLock`.
 */
export async function addWorktree(
  { root, commit, branch: from }: StartingPoint,
  title: string,
  requestedBy?: string,
): Promise<Worktree> {
  const recorded = new Set((await worktreesOf(root)).map(({ slug }) => slug));
  const branches = (await git(root, ["for-each-ref", "--format=%(refname)", "refs/heads/swarm"])).split("\n");
  if (branches.includes("refs/heads/swarm")) {
    throw new Error("A branch named swarm is in the way of swarm/<name>. Rename it: `git branch -m swarm NEW`.");
  }
  for (let n = 1; n <= MAX_SAME_NAME; n++) {
    const slug = n === 1 ? slugify(title) : `${slugify(title)}-${n}`;
    const path = join(worktreesFolder(root), slug);
    const branch = `swarm/${slug}`;
    const taken = branches.some((ref) => `${ref}/`.startsWith(`refs/heads/${branch}/`));
    if (taken || recorded.has(slug) || existsSync(path)) continue;
    const names = { repo: root, slug, path, branch, title, from, requestedBy };
    const worktree = { ...names, base: commit, status: "running", summary: "", owner: thisPi() };
    await checkOutWorktree(root, ["--no-track", "-b", branch], path, commit);
    await saveWorktree(worktree);
    return worktree;
  }
  throw new Error(`${MAX_SAME_NAME} worktrees are already named ${slugify(title)}. Run /swarm clean.`);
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
    const tree = await laneTree(worktree);
    if (tree !== (await revParse(path, `${worktree.base}^{tree}`))) {
      worktree.base = await commitTree(path, tree, worktree.base, "Files that the worktree's set-up changed");
      await resetWorktree(path, worktree.base);
      await saveWorktree(worktree);
    }
  }
}
