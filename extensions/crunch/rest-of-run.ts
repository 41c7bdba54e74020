// The user's yes to the changes that are still to come. It answers Crunch's question, and no other rule's.
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts, LaneOrigin } from "../../lib/work/gate/call.ts";
import type { Choice } from "../../lib/work/gate/rule.ts";

/**
 * A run is the agent's work until it settles, with its scripts, a goal's further turns and the lanes that it waits for.
 * A lane that works apart from it is approved by itself. The user's next prompt ends both.
 */
export class RestOfRun {
  readonly #dock: Dock;
  readonly #onChange: () => void;
  #lanes = new WeakSet<LaneOrigin>();
  #isApproved = false;
  /** The calls in whose dialog it was given. Their answer stands. */
  readonly #givenAt = new WeakSet<Facts>();

  constructor(dock: Dock, onChange: () => void) {
    this.#dock = dock;
    this.#onChange = onChange;
    dock.pi.on("agent_settled", () => this.#approveRun(false));
    dock.pi.on("input", ({ source }) => void (source !== "extension" && this.end()));
    // A prompt that was queued before the yes arrives after it.
    dock.pi.on("message_start", ({ message }) => void (message.role === "user" && this.end()));
  }

  get isApproved(): boolean {
    return this.#isApproved;
  }

  covers(facts: Facts): boolean {
    const { lane } = facts;
    if (this.#givenAt.has(facts)) return false;
    return (lane !== undefined && this.#lanes.has(lane)) || (this.#isApproved && !lane?.background);
  }

  /** Nothing for a call that belongs to no run and no lane. */
  choiceFor(facts: Facts): Choice | undefined {
    const { lane } = facts;
    const isRunning = (): boolean => !this.#dock.ctx.isIdle();
    const choice = (what: string, approve: () => void): Choice => ({
      label: `Approve the rest of this ${what}`,
      effect: "remember",
      pick: () => {
        this.#givenAt.add(facts);
        approve();
        return { allowed: true };
      },
    });
    if (isRunning() && !lane?.background) return choice("run", () => this.#approveRun(isRunning()));
    return lane && choice("lane", () => this.#lanes.add(lane));
  }

  end(): void {
    this.#lanes = new WeakSet();
    this.#approveRun(false);
  }

  #approveRun(isApproved: boolean): void {
    if (isApproved === this.#isApproved) return;
    this.#isApproved = isApproved;
    this.#onChange();
  }
}
