// An aborted run pauses the goal. `/compact` in mid-run aborts the run too, and that pause is undone.
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { GoalStore } from "./store.ts";

interface Controls {
  /** Pauses the goal if it is active. */
  pause(reason: string): void;
  /** Looks after a goal that is active again. */
  watch(): void;
}

export class AbortPause {
  readonly #dock: Dock;
  readonly #store: GoalStore;
  readonly #controls: Controls;
  /** True from an abort until the event loop's next turn. `/compact` aborts the run first, and reports itself in that time. */
  #justAborted = false;

  constructor(dock: Dock, store: GoalStore, controls: Controls) {
    this.#dock = dock;
    this.#store = store;
    this.#controls = controls;
    dock.pi.on("session_before_compact", () => this.#undo());
    dock.pi.on("session_compact_failed", ({ reason, aborted }) => {
      if (!aborted) this.#undo();
      else if (reason === "manual") controls.pause("the compaction was cancelled");
    });
  }

  begin(): void {
    this.#controls.pause("the run was interrupted");
    this.#justAborted = true;
    setImmediate(() => {
      this.#justAborted = false;
    });
  }

  #undo(): void {
    if (!this.#justAborted || this.#dock.closing.aborted) return;
    this.#justAborted = false;
    this.#store.change({ status: "active", reason: undefined });
    void say(this.#dock.ctx, "The goal goes on after /compact.");
    this.#controls.watch();
  }
}
