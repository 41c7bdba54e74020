import { oneLine } from "../../base/text.ts";
import { revParse, splitNul, tryGit } from "../git/git.ts";
import { commitTree, snapshot } from "../git/snapshot.ts";
import { applyTree } from "./apply.ts";
import { saveWorktree, type Worktree } from "./records.ts";

export const MERGE_NEEDS_GIT = "2.38";

/**
 * Applies a lane's own changes, up to `tree`, to the main work tree, all or nothing. The merge is done in git's
 * object store, so a conflict leaves no trace. Gives the conflicting files.
 */
export async function mergeWorktree(worktree: Worktree, tree: string): Promise<string[]> {
  const { repo } = worktree;
  const [present, base] = await Promise.all([snapshot(repo), mergeBase(worktree, tree)]);
  const sides = await Promise.all([present, tree].map((side) => commitTree(repo, side, base, "One side of a merge")));
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...sides];
  // git hands a merge driver its three files in the work tree.
  const merge = await tryGit(repo, args, { writes: [repo] });
  const [merged, ...conflicts] = splitNul(merge.stdout);
  if (merge.code > 1 || !merged) {
    throw new Error(`git could not merge (it must be ${MERGE_NEEDS_GIT} or newer): ${oneLine(merge.stderr)}`);
  }
  if (merge.code === 1) return conflicts.length > 0 ? conflicts : ["a renamed folder"];
  const inTheWay = await applyTree(repo, present, merged);
  if (inTheWay.length === 0) await saveWorktree({ ...worktree, mergedTree: tree });
  return inTheWay;
}

/**
 * The base of the merge. If the lane was edited since its last merge, only those edits are merged. Otherwise all its
 * work is merged again.
 */
async function mergeBase({ repo, base, mergedTree }: Worktree, tree: string): Promise<string> {
  const earlier = mergedTree && mergedTree !== tree && (await revParse(repo, `${mergedTree}^{tree}`));
  return earlier ? commitTree(repo, earlier, base, "The lane as it was last merged") : base;
}
