// Brings the result of background work to the model exactly once, and wakes it if it is idle.
import type { SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import { duration } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { turnLimitOf } from "../../session/turn-limit.ts";
import type { Item, Result } from "./item.ts";

/** pi can be busy outside a run, as in a manual compaction. No event marks the end of that, so we poll. */
const RETRY_MS = 250;

type Message = { customType: string; content: string; details: unknown; display: true };
type Boundary = { outcome: string; entries: SessionBoundaryDraft[] };

/** Results wait here and not in pi's steering queue, which Esc empties. */
export class Inbox {
  readonly #dock: Dock;
  readonly #awaited: () => Item[];
  readonly #messages: Message[] = [];
  #retry: NodeJS.Timeout | undefined;
  #onPost: (() => void) | undefined;

  constructor(dock: Dock, awaited: () => Item[]) {
    this.#dock = dock;
    this.#awaited = awaited;
    dock.pi.on("turn_end", (event) => this.#joinRun(event));
    dock.pi.on("agent_before_settle", async (event, ctx) => {
      if (!ctx.hasUI && event.outcome === "completed" && !event.continue) await this.#waitForResult();
      return this.#joinRun(event);
    });
    // The user has just pressed Esc: keep the results, and leave the agent stopped.
    dock.pi.on("agent_settled", ({ aborted }) => void (aborted && this.#send(false)));
    dock.closing.addEventListener("abort", () => {
      clearTimeout(this.#retry);
      this.#onPost?.();
    });
  }

  get isEmpty(): boolean {
    return this.#messages.length === 0;
  }

  post({ type, text, details }: Result): void {
    this.#messages.push({ customType: type, content: text, details, display: true });
    this.#onPost?.();
    this.#wakeWhenIdle();
  }

  /** Lets print mode go on when the last awaited item has left without a result. */
  release(): void {
    if (this.#awaited().length === 0) this.#onPost?.();
  }

  #wakeWhenIdle(): void {
    clearTimeout(this.#retry);
    if (this.isEmpty || this.#dock.closing.aborted) return;
    if (this.#dock.ctx.isIdle()) this.#send(this.#mayContinue());
    else this.#retry = setTimeout(() => this.#wakeWhenIdle(), RETRY_MS).unref();
  }

  #send(wake: boolean): void {
    const messages = this.#messages.splice(0);
    for (const message of messages) {
      this.#dock.pi.sendMessage(message, { triggerTurn: wake && message === messages.at(-1) });
    }
  }

  #joinRun({ outcome, entries }: Boundary): { entries: SessionBoundaryDraft[]; continue: boolean } | undefined {
    if (outcome !== "completed" || this.isEmpty) return undefined;
    const results = this.#messages.splice(0).map((message) => ({ type: "custom_message" as const, ...message }));
    return { entries: [...entries, ...results], continue: this.#mayContinue() };
  }

  #mayContinue(): boolean {
    return turnLimitOf(this.#dock).mayContinue();
  }

  /** Print and JSON mode exit when the agent settles, so it may not settle while a result is due. */
  async #waitForResult(): Promise<void> {
    if (!this.isEmpty || this.#awaited().length === 0 || this.#dock.closing.aborted || !this.#mayContinue()) return;
    const limit = this.#dock.settings.bash.printWaitSeconds * 1000;
    const timer = setTimeout(() => {
      const why = `pi had waited ${duration(limit)} for it, the limit without a UI (drydock.bash.printWaitSeconds)`;
      // A job may never end. A wait has a limit of its own, and CI often takes longer than this one.
      for (const item of this.#awaited()) if (item.kind === "job") item.stop(why);
    }, limit);
    await new Promise<void>((resolve) => {
      this.#onPost = resolve;
    });
    clearTimeout(timer);
  }
}
