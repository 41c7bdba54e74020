import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInside, realPath, relativeWithSlashes } from "../../base/paths.ts";
import { MASK } from "../../base/secrets/found.ts";
import type { Dock } from "../../session/dock.ts";
import type { Effects } from "../gate/call.ts";
import { permit } from "../gate/permit.ts";
import { orRefusal } from "../gate/refusal.ts";
import { git, revParse, splitNul } from "../git/git.ts";
import { resetWorktree } from "../git/worktree.ts";
import { fileChanges } from "./file-changes.ts";
import { inspectWorktree, saveWorktree, type Worktree, type WorktreeState } from "./records.ts";
import { editsInSubmodules } from "./submodules.ts";

/**
 * Closes a lane's work. Commits that it made against its orders become uncommitted changes again. Each file that
 * it changed passes the gate now, as a write; a refusal keeps the lane from being merged.
 */
export async function finishWorktree(
  dock: Dock,
  worktree: Worktree,
  { gated, written, signal }: { gated: boolean; written: string[]; signal: AbortSignal },
): Promise<WorktreeState> {
  const { path: cwd, base, branch, slug } = worktree;
  const onOwnBranch = (await git(cwd, ["branch", "--show-current"])) === branch;
  if (onOwnBranch && (await revParse(cwd, "HEAD")) !== base) await resetWorktree(cwd, base);
  const state = await inspectWorktree(worktree);
  const lane = { label: slug, writeRoot: realPath(cwd) };
  for (const path of state.changes.files) {
    const effects: Effects = {
      writes: [join(lane.writeRoot, path)],
      accepts: () => fileChanges(worktree.repo, base, state.tree ?? base, path),
    };
    const call = { tool: "write", input: { path: `./${path}` }, effects };
    const answer = await orRefusal(permit(dock, { ...call, done: true, again: gated }, { cwd, lane, signal }));
    if (!("reason" in answer)) continue;
    worktree.refusal = `${path}: ${answer.reason}`;
    break;
  }
  if (state.tree) {
    // The gate keeps a mask out of what the file tools write, but not out of what a script or Codex does.
    const args = ["diff-tree", "-r", "-z", "--name-only", "--find-renames", `-S${MASK}`, base, state.tree];
    const [masked] = splitNul(await git(cwd, args));
    if (masked) worktree.refusal ??= `${masked}: it would put ${MASK} in the place of a secret.`;
    const seen = new Set(splitNul(await git(cwd, ["ls-tree", "-r", "-z", "--name-only", state.tree])));
    const inside = written.filter((path) => isInside(lane.writeRoot, path) && existsSync(path));
    const unseen = inside.map((path) => relativeWithSlashes(lane.writeRoot, path)).filter((path) => !seen.has(path));
    worktree.unseen = [...new Set([...unseen, ...(await editsInSubmodules(worktree))])];
    state.unseen = [...new Set([...worktree.unseen, ...state.unseen])];
  }
  await saveWorktree(worktree);
  return state;
}
