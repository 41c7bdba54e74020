// Brings the result of background work to the model exactly once, and decides whether that wakes it.
import type { SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import { duration } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { turnLimitOf } from "../../session/turn-limit.ts";
import type { Item, Result } from "./item.ts";

/** pi can be busy outside a run, as in a manual compaction. No event marks the end of that, so we poll. */
const RETRY_MS = 250;

export type Message = { customType: string; content: string; details?: unknown; display: boolean };
type Boundary = { outcome: string; entries: SessionBoundaryDraft[] };

/** A goal's say in every waking. A result that may not wake the model still joins the conversation. */
export interface WakeRule {
  /** True while the goal is at work, false from its stop to the end of that run, and otherwise undefined. */
  wakes(): boolean | undefined;
  /** Called just before results wake the model. It may stop the goal instead, or add a message to them. */
  beforeWake(results: Message[]): { wake: boolean; note?: Message };
}

/** Results wait here and not in pi's steering queue, which Esc empties. */
export class Inbox {
  rule: WakeRule | undefined;
  readonly #dock: Dock;
  readonly #awaited: () => Item[];
  readonly #posted: { item: Item; message: Message }[] = [];
  readonly #muted = new WeakSet<Item>();
  #retry: NodeJS.Timeout | undefined;
  #onPost: (() => void) | undefined;

  constructor(dock: Dock, awaited: () => Item[]) {
    this.#dock = dock;
    this.#awaited = () => awaited().filter((item) => this.wakes(item));
    dock.pi.on("turn_end", (event) => this.#joinRun(event));
    dock.pi.on("agent_before_settle", async (event, ctx) => {
      if (!ctx.hasUI && event.outcome === "completed" && !event.continue) await this.#waitForResult();
      return this.#joinRun(event);
    });
    // The user has just pressed Esc: keep the results, and leave the agent stopped.
    dock.pi.on("agent_settled", ({ aborted }) => void (aborted && this.#send({ messages: this.#take(), wake: false })));
    dock.closing.addEventListener("abort", () => {
      clearTimeout(this.#retry);
      this.#onPost?.();
    });
  }

  get isEmpty(): boolean {
    return this.#posted.length === 0;
  }

  /** With no UI the run stays open while it waits for a result. */
  get holdsRun(): boolean {
    return this.#onPost !== undefined;
  }

  endWait(): void {
    this.#onPost?.();
  }

  mute(items: Item[]): void {
    for (const item of [...items, ...this.#posted.map((it) => it.item)]) this.#muted.add(item);
    this.release();
  }

  post(item: Item, { type, text, details }: Result): void {
    this.#posted.push({ item, message: { customType: type, content: text, details, display: true } });
    if (this.wakes(item)) this.#onPost?.();
    this.#wakeWhenIdle();
  }

  /** Lets print mode go on when the last awaited item has left without a result. */
  release(): void {
    if (this.#awaited().length === 0) this.#onPost?.();
  }

  #wakeWhenIdle(): void {
    clearTimeout(this.#retry);
    if (this.isEmpty || this.#dock.closing.aborted) return;
    if (this.#dock.ctx.isIdle()) this.#send(this.#decide());
    else this.#retry = setTimeout(() => this.#wakeWhenIdle(), RETRY_MS).unref();
  }

  /** Whether this item's result would wake the model now. */
  wakes(item: Item): boolean {
    return this.rule?.wakes() ?? !this.#muted.has(item);
  }

  get hasWakingResult(): boolean {
    return this.#posted.some(({ item }) => this.wakes(item));
  }

  #take(): Message[] {
    return this.#posted.splice(0).map(({ message }) => message);
  }

  /** Empties the inbox. This is the one place that lets a result start or prolong a run. */
  #decide(): { messages: Message[]; wake: boolean } {
    const wanted = this.hasWakingResult && this.#mayContinue();
    const messages = this.#take();
    const { wake, note } = (wanted && this.rule?.beforeWake(messages)) || { wake: wanted };
    return { messages: note ? [...messages, note] : messages, wake };
  }

  #send({ messages, wake }: { messages: Message[]; wake: boolean }): void {
    for (const message of messages) {
      this.#dock.pi.sendMessage(message, { triggerTurn: wake && message === messages.at(-1) });
    }
  }

  #joinRun({ outcome, entries }: Boundary): { entries: SessionBoundaryDraft[]; continue?: true } | undefined {
    if (outcome !== "completed" || this.isEmpty) return undefined;
    const { messages, wake } = this.#decide();
    const results = messages.map((message) => ({ type: "custom_message" as const, ...message }));
    return { entries: [...entries, ...results], continue: wake || undefined };
  }

  #mayContinue(): boolean {
    return turnLimitOf(this.#dock).mayContinue();
  }

  /** Print and JSON mode exit when the agent settles, so it may not settle while a result is due. */
  async #waitForResult(): Promise<void> {
    if (this.hasWakingResult || this.#awaited().length === 0 || this.#dock.closing.aborted || !this.#mayContinue())
      return;
    const limit = this.#dock.settings.bash.printWaitSeconds * 1000;
    const timer = setTimeout(() => {
      const why = `pi had waited ${duration(limit)} for it, the limit without a UI (drydock.bash.printWaitSeconds)`;
      // A job may never end. A wait has a limit of its own, and CI often takes longer than this one.
      for (const item of this.#awaited()) if (item.kind === "job") item.stop(why);
    }, limit);
    await new Promise<void>((resolve) => {
      this.#onPost = resolve;
    });
    this.#onPost = undefined;
    clearTimeout(timer);
  }
}
