// What we know of each lane's worktree. It is kept in DATA, so any later pi can merge or clean it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { messageOf } from "../../base/text.ts";
import { dataPath } from "../../host/data-path.ts";
import { readStore, type Store, updateStore } from "../../session/store.ts";
import { isUndoneAt } from "../checkpoints/marks.ts";
import { type DiffStat, diffStat } from "../git/snapshot.ts";
import { identitySchema } from "../process/records.ts";
import { isAlive } from "../process/tree.mjs";
import { laneSnapshot } from "./lane-tree.ts";
import { unseenIn } from "./unseen.ts";

const recordSchema = Type.Object({
  /** Tells lanes apart that had the same slug at different times. */
  id: Type.Optional(Type.String()),
  repo: Type.String(),
  slug: Type.String(),
  path: Type.String(),
  branch: Type.String(),
  title: Type.String(),
  /** The feature whose code asked for the lane, such as `ship`. */
  requestedBy: Type.Optional(Type.String()),
  /** The commit that holds the files as the lane got them. */
  base: Type.String(),
  /** The user's branch when the lane started. None on a detached HEAD. */
  from: Type.Optional(Type.String()),
  /** The head of the reviewed target whose findings the lane fixes. */
  targetHead: Type.Optional(Type.String()),
  /** Set until the files are checked out. Till then the folder holds nobody's work. */
  filling: Type.Optional(Type.Boolean()),
  /** Whether the folder's file system keeps the executable bit. */
  keepsModes: Type.Optional(Type.Boolean()),
  /** When the set-up ended. Files that last changed before that are not the lane's. */
  readyAt: Type.Optional(Type.Number()),
  /** Files that the lane wrote and git does not see, so that no merge carries them. */
  unseen: Type.Optional(Type.Array(Type.String())),
  /** The dependency folders and files that were copied in, from the root. They are never the lane's change. */
  dependencies: Type.Optional(Type.Array(Type.String())),
  /** The submodules that were filled, nested ones too. */
  submodules: Type.Optional(Type.Array(Type.Object({ path: Type.String(), commit: Type.String() }))),
  /** `running`, or how the lane ended. */
  status: Type.String(),
  summary: Type.String(),
  owner: identitySchema,
  /** The lane's tree when it was last merged. */
  mergedTree: Type.Optional(Type.String()),
  /** When that was, by the checkpoints' clock. */
  mergedAt: Type.Optional(Type.Number()),
  /** The findings that the lane has fixed: their review's run, and their numbers in it. */
  fixes: Type.Optional(Type.Object({ review: Type.String(), findings: Type.Array(Type.Integer()) })),
  /** Why the gate refused the changes of a lane whose calls it could not see. */
  refusal: Type.Optional(Type.String()),
});
const schema = Type.Object({
  worktrees: Type.Array(recordSchema),
  /** The latest worktrees that were removed after a merge. */
  removedAfterMerge: Type.Optional(Type.Array(Type.Pick(recordSchema, ["id", "repo", "mergedTree", "mergedAt"]))),
});
const MAX_REMEMBERED = 2000;

export type Worktree = Static<typeof recordSchema>;

export interface WorktreeState {
  worktree: Worktree;
  /** The record's status; `interrupted` if its pi died while it ran. */
  status: string;
  /** The present files. None when the folder is gone, or git can no longer read it. */
  tree?: string;
  changes: DiffStat;
  merged: boolean;
  /** What the lane made that is not in `tree`, so that no merge carries it. A folder ends in a slash. */
  unseen: string[];
  /** Why git cannot read the worktree, as after the repository was cloned anew. */
  trouble?: string;
}

function store(): Store<typeof schema> {
  return { path: dataPath("swarm", "worktrees.json"), version: 1, schema, empty: () => ({ worktrees: [] }) };
}

export async function worktreesOf(repo: string): Promise<Worktree[]> {
  return (await readStore(store())).worktrees.filter((worktree) => worktree.repo === repo).map(withoutUndoneMerge);
}

/** After `/undo` of its merge, a lane's changes are only in its worktree again. */
function withoutUndoneMerge<W extends Pick<Worktree, "repo" | "mergedTree" | "mergedAt">>(worktree: W): W {
  const { repo, mergedAt } = worktree;
  return mergedAt && isUndoneAt(repo, mergedAt) ? { ...worktree, mergedTree: undefined } : worktree;
}

export function saveWorktree(worktree: Worktree): Promise<void> {
  return updateStore(store(), ({ worktrees }) => {
    const index = worktrees.findIndex(({ path }) => path === worktree.path);
    worktrees[index < 0 ? worktrees.length : index] = worktree;
  });
}

export function forgetWorktree(worktree: Worktree): Promise<void> {
  return updateStore(store(), (data) => {
    data.worktrees = data.worktrees.filter(({ path }) => path !== worktree.path);
    const { id, repo, mergedTree, mergedAt } = worktree;
    if (id && mergedTree) {
      const removed = [...(data.removedAfterMerge ?? []), { id, repo, mergedTree, mergedAt }];
      data.removedAfterMerge = removed.slice(-MAX_REMEMBERED);
    }
  });
}

/** Where a lane's changes are now. Without an id, the lane is taken to be the one that has this path today. */
export async function whereWorkIs(path: string, id?: string): Promise<"worktree" | "merged" | "nowhere"> {
  const { worktrees, removedAfterMerge = [] } = await readStore(store());
  const worktree = worktrees.find((it) => (id ? it.id === id : it.path === path));
  if (worktree && existsSync(worktree.path)) return "worktree";
  const gone = worktree ?? removedAfterMerge.find((it) => it.id === id);
  return gone && withoutUndoneMerge(gone).mergedTree ? "merged" : "nowhere";
}

/** A worktree as it is now, including what the user changed there after the lane had ended. */
export async function inspectWorktree(worktree: Worktree): Promise<WorktreeState> {
  const status = worktree.status === "running" && !isAlive(worktree.owner) ? "interrupted" : worktree.status;
  const unreadable = { worktree, status, changes: { files: [], added: 0, removed: 0 }, merged: false, unseen: [] };
  if (worktree.filling || !existsSync(join(worktree.path, ".git"))) return unreadable;
  try {
    const { tree, leftOut } = await laneSnapshot(worktree);
    const changes = await diffStat(worktree.repo, worktree.base, tree);
    const unseen = await unseenIn(worktree, leftOut, changes.files);
    return { worktree, status, tree, changes, unseen, merged: tree === worktree.mergedTree };
  } catch (error) {
    return { ...unreadable, trouble: messageOf(error) };
  }
}

export async function inspectWorktrees(repo: string): Promise<WorktreeState[]> {
  const states: WorktreeState[] = [];
  for (const worktree of await worktreesOf(repo)) states.push(await inspectWorktree(worktree));
  return states;
}
