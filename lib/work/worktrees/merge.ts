import type { ByteString } from "../../base/byte-string.ts";
import { now } from "../checkpoints/state.ts";
import { failureOf, type Kept, type WriteError } from "../files/outcome.ts";
import { changeFiles, type Transaction } from "../files/transaction.ts";
import { revParse } from "../git/git.ts";
import { type MergePlan, planMerge } from "./merge-plan.ts";
import { saveWorktree, type Worktree } from "./records.ts";

export interface MergeResult {
  /** The files that kept the lane out. With any, nothing was changed. */
  conflicts?: ByteString[];
  changed: ByteString[];
  kept: Kept[];
  /** When the changes came in, by the checkpoints' clock. */
  mergedAt?: number;
}

/** Applies a lane's own changes, up to `tree`, to the user's files, all or nothing. A conflict leaves no trace. */
export async function mergeWorktree(
  worktree: Worktree,
  tree: string,
  options: Pick<Transaction, "cwd" | "signal" | "onRecovery">,
): Promise<MergeResult> {
  const base = await mergeBase(worktree, tree);
  let planned: MergePlan = { changes: [] };
  let { mergedAt } = worktree;
  const record = (): Promise<void> => {
    // A repeated merge that writes nothing is no checkpoint, so `/undo` takes the earlier one back.
    if (planned.changes.length > 0 || tree !== worktree.mergedTree) mergedAt = now();
    return saveWorktree({ ...worktree, mergedTree: tree, mergedAt });
  };
  try {
    const { changed, kept } = await changeFiles({
      ...options,
      root: worktree.repo,
      label: "merge",
      plan: async () => {
        planned = await planMerge({ root: worktree.repo, laneRoot: worktree.path, base, tree, signal: options.signal });
        return planned.changes;
      },
      record: () => planned.conflicts ?? record(),
    });
    return { conflicts: planned.conflicts, changed: changed.map(({ path }) => path), kept, mergedAt };
  } catch (error) {
    const path = failureOf(error) === "blocked" && (error as WriteError).path;
    if (path) return { conflicts: [path], changed: [], kept: [] };
    throw error;
  }
}

/**
 * The commit or tree that the lane's changes are taken from. If the lane was edited since its last merge, only those
 * edits are merged. Otherwise all its work is merged again.
 */
export async function mergeBase({ repo, base, mergedTree }: Worktree, tree: string): Promise<string> {
  return (mergedTree && mergedTree !== tree && (await revParse(repo, `${mergedTree}^{tree}`))) || base;
}
