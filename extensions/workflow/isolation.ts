// Lanes in the swarm's worktrees.
import { mkdir } from "node:fs/promises";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { permit } from "../../lib/work/gate/permit.ts";
import { refusalOf } from "../../lib/work/gate/refusal.ts";
import { git } from "../../lib/work/git/git.ts";
import { openRepo } from "../../lib/work/git/repo.ts";
import type { LaneRun } from "../../lib/work/lanes/run.ts";
import type { LaneResult, LaneSpec } from "../../lib/work/lanes/types.ts";
import {
  addWorktree,
  laneInWorktree,
  prepareWorktree,
  startingPoint,
  withWorktreeLock,
} from "../../lib/work/worktrees/create.ts";
import { finishWorktree } from "../../lib/work/worktrees/finish.ts";
import { saveWorktree, type Worktree, type WorktreeState } from "../../lib/work/worktrees/records.ts";
import { reasonToKeep, removeWorktree } from "../../lib/work/worktrees/remove.ts";
import { WORKTREE_ROLE } from "./prompt.ts";

export class Isolation {
  /** The paths of the worktrees that hold this run's changes. */
  readonly kept = new Set<string>();
  readonly #dock: Dock;
  readonly #lanes: LaneRun;
  #allowed: Promise<void> | undefined;

  constructor(dock: Dock, lanes: LaneRun) {
    this.#dock = dock;
    this.#lanes = lanes;
  }

  /** The worktree is made when the lane's turn comes, from the user's files as they are then. */
  async lane(spec: LaneSpec): Promise<LaneResult<unknown> & { worktree?: string }> {
    let worktree: Worktree | undefined;
    const result = await this.#lanes.lane(spec, async (host) => {
      this.#allowed ??= this.#askGate();
      await this.#allowed;
      worktree = await withWorktreeLock(this.#dock, async () => {
        host.signal.throwIfAborted();
        return addWorktree(await startingPoint(await openRepo(this.#dock.ctx.cwd)), spec.label);
      });
      this.kept.add(worktree.path);
      await prepareWorktree(worktree, host);
      const moved = laneInWorktree(worktree, { ...spec, role: `${spec.role} ${WORKTREE_ROLE}` });
      // git does not carry an empty or ignored folder.
      await mkdir(moved.cwd, { recursive: true });
      return moved;
    });
    if (!worktree) return result;
    const said = result.status === "done" ? result.value : result.cause;
    const summary = oneLine(typeof said === "string" ? said : JSON.stringify(said), 1500);
    await saveWorktree(Object.assign(worktree, { status: result.status, summary }));
    const { signal } = this.#lanes;
    const state = await finishWorktree(this.#dock, worktree, { gated: true, written: result.written, signal });
    if (!(await isUntouched(state))) return { ...result, worktree: worktree.path };
    this.kept.delete(worktree.path);
    await withWorktreeLock(this.#dock, () => removeWorktree(state));
    return result;
  }

  /** Branches and folders are the one change that a run makes outside its lanes' calls. */
  async #askGate(): Promise<void> {
    const call = { tool: "workflow", input: { isolation: "worktree" }, effects: { changes: "lanes" } } as const;
    await permit(this.#dock, call, { signal: this.#lanes.signal }).catch((cause) => {
      throw new Error(`no worktree was made: ${refusalOf(cause)?.reason ?? messageOf(cause)}`, { cause });
    });
  }
}

/** A command may have written ignored files, which no diff shows. The dependencies that we copied do not count. */
async function isUntouched(state: WorktreeState): Promise<boolean> {
  if (!state.tree || (await reasonToKeep(state))) return false;
  const { path, dependencies = [] } = state.worktree;
  const pathspec = [".", ...dependencies.map((it) => `:(exclude,literal)${it}`)];
  const ignored = ["ls-files", "--others", "--ignored", "--exclude-standard", "--", ...pathspec];
  return !(await git(path, ignored, { firstBytes: 4096 }));
}
