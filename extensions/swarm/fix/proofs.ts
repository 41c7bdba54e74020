// A finding's proof in its fix lane: the lane can run it, and code runs it again afterwards.
import { rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isInside, realPath, tryLstat } from "../../../lib/base/paths.ts";
import { messageOf, oneLine } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { commitTree } from "../../../lib/work/git/snapshot.ts";
import type { WorktreeState } from "../../../lib/work/worktrees/records.ts";
import { failingLines, runProof } from "../proof/check.ts";
import { placeFiles } from "../proof/proof.ts";
import type { FixItem } from "./items.ts";

export interface ProofCheck {
  finding?: number;
  /** Nothing if it could not be run. */
  passes?: boolean;
  text: string;
}

/** Puts the proofs' new files into a worktree, and gives the way to take them out again. */
export async function addProofFiles(worktree: string, { proofs }: FixItem): Promise<() => Promise<void>> {
  const root = realPath(worktree);
  const lent = proofs.flatMap(({ files }) => files).filter(({ path }) => !tryLstat(join(root, path)));
  await placeFiles(root, lent);
  return async () => {
    for (const { path } of lent) {
      if (!isInside(root, realPath(dirname(join(root, path))))) continue;
      await rm(join(root, path), { force: true });
      for (let folder = dirname(path); folder !== "."; folder = dirname(folder))
        await rmdir(join(root, folder)).catch(() => {});
    }
  };
}

/** Runs the proofs as they were written, on a copy of the lane's files, so that the lane cannot have weakened them. */
export async function checkFix(
  dock: Dock,
  { proofs }: FixItem,
  { worktree, tree }: WorktreeState,
  signal: AbortSignal,
): Promise<ProofCheck[]> {
  const checks: ProofCheck[] = [];
  for (const proof of proofs) {
    const lead = `The proof of finding ${proof.number}`;
    try {
      if (!tree) throw new Error("the lane's folder is gone");
      const commit = await commitTree(worktree.repo, tree, worktree.base, "A lane's fix");
      const { passed, output } = await runProof(dock, proof, {
        repo: worktree.repo,
        commit,
        label: worktree.slug,
        signal,
      });
      const text = passed ? `${lead} now passes.` : `${lead} still fails: ${oneLine(failingLines(output), 400)}`;
      checks.push({ finding: proof.number, passes: passed, text });
    } catch (error) {
      checks.push({ finding: proof.number, text: `${lead} gave no answer: ${oneLine(messageOf(error), 400)}` });
    }
  }
  return checks;
}
