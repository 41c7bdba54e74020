// Pauses or blocks a goal that should not go on, and tells the user.

import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/base/text.ts";
import { whyUnpriced } from "../../lib/domain/budget.ts";
import { goalOwnerOf } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { callUser } from "../../lib/ui/attention.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Activity } from "../../lib/work/activity/activity.ts";
import type { Message } from "../../lib/work/activity/inbox.ts";
import { isRepeating, makesNoCalls } from "./no-progress.ts";
import type { GoalStore } from "./store.ts";

export class Stops {
  readonly #dock: Dock;
  readonly #store: GoalStore;
  readonly #activity: Activity;

  constructor(dock: Dock, store: GoalStore, activity: Activity) {
    this.#dock = dock;
    this.#store = store;
    this.#activity = activity;
  }

  get #branch(): SessionEntry[] {
    return this.#dock.ctx.sessionManager.getBranch();
  }

  halt(status: "paused" | "blocked", reason: string): void {
    this.#store.change({ status, reason });
    if (goalOwnerOf(this.#dock).owned) return;
    void say(this.#dock.ctx, `Goal ${status}: ${oneLine(reason, 600)}\nGo on with /goal resume.`, "warning");
  }

  pauseIfActive(reason: string): boolean {
    const active = !this.#dock.closing.aborted && this.#store.goal?.status === "active";
    if (active) this.halt("paused", reason);
    return active;
  }

  /** For a pause that the user did not ask for, and would not otherwise learn of. */
  #pauseAndCall(reason: string): void {
    this.halt("paused", reason);
    callUser(this.#dock, `Goal paused: ${reason}`);
  }

  /** Stops a goal that goes in circles, or whose spend can no longer be counted. */
  haltIfAstray(arriving: Message[] = []): boolean {
    const { ctx } = this.#dock;
    const unpriced = whyUnpriced(this.#store.goal ?? {}, ctx.model);
    const isWaiting = this.#activity.isModelWaiting;
    if (unpriced) this.#pauseAndCall(unpriced);
    else if (ctx.hasPendingMessages() || !isRepeating(this.#branch, arriving)) return false;
    else this.halt("blocked", "the model repeated the same calls with the same results");
    if (!isWaiting) ctx.abort();
    return true;
  }

  /** Pauses the goal if its run met the limit of turns or failed. */
  afterRun(aborted: boolean): "paused" | "aborted" | "finished" {
    const answers = this.#branch.flatMap((it) =>
      it.type === "message" && it.message.role === "assistant" ? [it.message] : [],
    );
    const last = answers.at(-1);
    if (turnLimitOf(this.#dock).stopped) this.#pauseAndCall("--max-turns was reached");
    else if (aborted || last?.stopReason === "aborted") return "aborted";
    else if (last?.stopReason === "error")
      this.#pauseAndCall(`the model failed: ${oneLine(last.errorMessage ?? "", 500)}`);
    else return "finished";
    return "paused";
  }

  /** Stops a goal that may not be continued once more, and says whether it did. */
  beforeContinuing(): boolean {
    if (makesNoCalls(this.#branch)) this.halt("blocked", "two continuations in a row ended without a tool call");
    else if (!turnLimitOf(this.#dock).mayContinue()) this.#pauseAndCall("--max-turns was reached");
    else return false;
    return true;
  }
}
