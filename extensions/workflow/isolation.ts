// Lanes in the swarm's worktrees.
import { mkdir } from "node:fs/promises";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { permit } from "../../lib/work/gate/permit.ts";
import { refusalOf } from "../../lib/work/gate/refusal.ts";
import type { LeftOut } from "../../lib/work/git/left-out.ts";
import { openRepo } from "../../lib/work/git/repo.ts";
import type { LaneRun } from "../../lib/work/lanes/run.ts";
import type { LaneResult, LaneSpec } from "../../lib/work/lanes/types.ts";
import { unconfinedNote } from "../../lib/work/sandbox/unconfined.ts";
import {
  addWorktree,
  laneInWorktree,
  prepareWorktree,
  startingPoint,
  withWorktreeLock,
} from "../../lib/work/worktrees/create.ts";
import { finishWorktree } from "../../lib/work/worktrees/finish.ts";
import { saveWorktree, type Worktree, whereWorkIs } from "../../lib/work/worktrees/records.ts";
import { reasonToKeep, removeWorktree } from "../../lib/work/worktrees/remove.ts";
import type { Entry } from "./journal.ts";
import { WORKTREE_ROLE } from "./prompt.ts";

export class Isolation {
  /** The paths of the worktrees that hold this run's changes. */
  readonly kept = new Set<string>();
  /** The user's files that lanes did not get, by path. */
  readonly leftOut = new Map<string, LeftOut>();
  /** Says so, if lanes that could run commands had no sandbox. */
  unconfined: string | undefined;
  readonly #dock: Dock;
  readonly #lanes: LaneRun;
  #allowed: Promise<void> | undefined;

  constructor(dock: Dock, lanes: LaneRun) {
    this.#dock = dock;
    this.#lanes = lanes;
  }

  /** The worktree is made when the lane's turn comes, from the user's files as they are then. */
  async lane(spec: LaneSpec): Promise<LaneResult<unknown> & Pick<Entry, "worktree" | "worktreeId">> {
    let worktree: Worktree | undefined;
    const result = await this.#lanes.lane(spec, async (host) => {
      this.#allowed ??= this.#askGate();
      await this.#allowed;
      worktree = await withWorktreeLock(this.#dock, async () => {
        host.signal.throwIfAborted();
        const start = await startingPoint(await openRepo(this.#dock.ctx.cwd), host.signal);
        for (const file of start.leftOut) this.leftOut.set(file.path, file);
        return addWorktree(start, spec.label, { signal: host.signal });
      });
      this.kept.add(worktree.path);
      this.unconfined = await unconfinedNote(this.#dock, "Isolated lanes");
      await prepareWorktree(worktree, host);
      const moved = laneInWorktree(worktree, { ...spec, role: `${spec.role} ${WORKTREE_ROLE}` });
      // git does not carry an empty or ignored folder.
      await mkdir(moved.cwd, { recursive: true });
      return moved;
    });
    if (!worktree) return result;
    const said = result.status === "done" ? result.value : result.cause;
    const summary = oneLine(typeof said === "string" ? said : JSON.stringify(said), 1500);
    // The record says "running" until the gate has judged the changes, so that nothing merges them before.
    const ended = Object.assign(worktree, { status: result.status, summary });
    const { signal } = this.#lanes;
    const state = await finishWorktree(this.#dock, worktree, { gated: true, written: result.written, signal }).catch(
      async (error) => {
        await saveWorktree(ended);
        throw error;
      },
    );
    if (!state.tree || (await reasonToKeep(state)))
      return { ...result, worktree: worktree.path, worktreeId: worktree.id };
    this.kept.delete(worktree.path);
    await withWorktreeLock(this.#dock, () => removeWorktree(state));
    return result;
  }

  /** Whether an earlier run's answer still holds: its lane changed nothing, or its changes wait or were merged. */
  async canReplay({ worktree, worktreeId }: Entry): Promise<boolean> {
    if (!worktree) return true;
    const place = await whereWorkIs(worktree, worktreeId);
    if (place === "worktree") this.kept.add(worktree);
    return place !== "nowhere";
  }

  /** Branches and folders are the one change that a run makes outside its lanes' calls. */
  async #askGate(): Promise<void> {
    const says = "Lets the workflow make git branches and copies of the project for its agents to work in.";
    const call = { tool: "workflow", input: { isolation: "worktree" }, effects: { says, changes: "lanes" } } as const;
    await permit(this.#dock, call, { signal: this.#lanes.signal }).catch((cause) => {
      throw new Error(`no worktree was made: ${refusalOf(cause)?.reason ?? messageOf(cause)}`, { cause });
    });
  }
}
