// One list of what is pending, with one widget, one footer chip, and one way for results to reach the conversation.

import { oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { printOut } from "../../ui/presenter.ts";
import { secretGuard } from "../secrets/guard.ts";
import { sendMasked } from "../secrets/send.ts";
import { historyOf } from "./history.ts";
import { Inbox, type WakeRule } from "./inbox.ts";
import type { Ending, Item, Result } from "./item.ts";
import { ActivityView } from "./view.ts";

/** How many results are kept for `ended` calls that come after the item has finished. */
const MAX_REMEMBERED = 20;
const ENDED: Ending = { how: "ended", outcome: "done" };
const CLOSED: Ending = { how: "stopped when pi left the conversation", outcome: "stopped" };

export class Activity {
  /** What was running when the conversation ended, in words, without the lanes of a run. */
  readonly cutShort: string[] = [];
  readonly #dock: Dock;
  readonly #items = new Set<Item>();
  readonly #watchers = new Map<Item, { take: boolean; resolve(result?: Result): void }[]>();
  readonly #finished: { id?: string; result: Result }[] = [];
  readonly #view: ActivityView;
  readonly #inbox: Inbox;

  constructor(dock: Dock) {
    this.#dock = dock;
    this.#view = new ActivityView(dock, () => this.list());
    this.#inbox = new Inbox(dock, () =>
      this.list().filter((it) => it.kind === "job" || it.kind === "wait" || it.background),
    );
    // This is the last moment at which the conversation can surely be written to. Servers go on.
    dock.closing.addEventListener("abort", () => {
      const isProgress = (it: Item): boolean => it.kind === "run" && !it.spend;
      for (const item of this.list().filter((it) => it.kind !== "server" && !isProgress(it))) {
        if (!item.parent && !item.ending)
          this.cutShort.push(`the ${item.kind} "${oneLine(secretGuard(dock).mask(item.title), 40)}"`);
        historyOf(dock).end(item, CLOSED, Date.now());
      }
    });
  }

  /** Whether work is under way, or a result has yet to reach the model. Not all work wakes the model when it ends. */
  get pending(): boolean {
    return !this.#inbox.isEmpty || this.list().some(({ kind }) => kind !== "server");
  }

  /** Whether a result is to be expected that wakes the model. What a command started wakes nobody. */
  get willWakeModel(): boolean {
    const isAwaited = (it: Item): boolean => it.kind !== "server" && !it.endless && !it.stopOnEscape && !it.parent;
    return this.#inbox.hasWakingResult || this.list().some((it) => isAwaited(it) && this.#inbox.wakes(it));
  }

  /**
   * Adds a listener for Esc in the terminal, while the agent is idle and something is listed. The listener returns
   * whether it handled the key.
   */
  onEscape(listener: () => boolean): void {
    this.#view.escapeListeners.push(listener);
  }

  /**
   * Handles an editor's cancel. It stops what Esc stops, and every item except servers that began at `since` or later.
   * The model is not woken.
   */
  interrupt(since = Number.POSITIVE_INFINITY): void {
    for (const listener of this.#view.escapeListeners) listener();
    for (const item of this.list()) {
      if (!item.stopOnEscape && (item.startedAt < since || item.kind === "server" || item.parent)) continue;
      const ending = item.id ? this.ended(item.id, { take: true }) : undefined;
      void ending?.then((result) => (result && !this.#dock.closing.aborted ? this.deliver(result) : undefined));
      item.stop();
    }
  }

  list(): Item[] {
    return [...this.#items];
  }

  /** Lists an item until `remove`. Its owner may change it in place: the view redraws on a timer. */
  add(about: Omit<Item, "startedAt"> & Partial<Item>): Item {
    const item = { startedAt: Date.now(), ...about };
    this.#items.add(item);
    this.#view.refresh();
    return item;
  }

  /** `/ps` keeps it among the finished. */
  remove(item: Item): void {
    if (!this.#items.delete(item)) return;
    const ending = item.ending ?? (item.kind === "run" ? undefined : ENDED);
    if (ending && !this.#dock.closing.aborted) historyOf(this.#dock).end(item, ending, Date.now());
    for (const { resolve } of this.#watchers.get(item) ?? []) resolve();
    this.#watchers.delete(item);
    this.#view.refresh();
    this.#inbox.release();
  }

  /** Takes the widget off the terminal while a screen shows the same items. */
  coverWidget(covered: boolean): void {
    this.#view.covered = covered;
  }

  /** Ends an item that the model waits for. The result reaches it exactly once, and wakes it unless a goal forbids that. */
  finish(item: Item, result: Result): void {
    const watchers = this.#watchers.get(item) ?? [];
    for (const { resolve } of watchers) resolve(result);
    if (this.#finished.push({ id: item.id, result }) > MAX_REMEMBERED) this.#finished.shift();
    this.remove(item);
    if (!watchers.some(({ take }) => take)) this.#inbox.post(item, result);
  }

  /** Like `finish`, for news of an item that goes on. */
  report(item: Item, result: Result): void {
    this.#inbox.post(item, result);
  }

  setWakeRule(rule: WakeRule): void {
    this.#inbox.rule = rule;
  }

  /** For work that was stopped: the results of all that is under way join the conversation, and wake only an active goal. */
  mutePending(): void {
    this.#inbox.mute(this.list());
  }

  /** Whether the model has ended its turn, and no request is due. */
  get isModelWaiting(): boolean {
    return this.#inbox.isEmpty && (this.#dock.ctx.isIdle() || this.#inbox.holdsRun);
  }

  /** With no UI, lets the run go on without the result that it waits for. */
  endWait(): void {
    this.#inbox.endWait();
  }

  /**
   * For code: the result of the item with this id, or nothing if it leaves without one. With `take`, a result that is
   * still to come goes to the caller alone, and the model is not woken.
   */
  ended(id: string, { take = false } = {}): Promise<Result | undefined> {
    const item = this.list().find((it) => it.id === id);
    if (!item) return Promise.resolve(this.#finished.findLast((it) => it.id === id)?.result);
    return new Promise((resolve) => this.#watchers.set(item, [...(this.#watchers.get(item) ?? []), { take, resolve }]));
  }

  /** Adds a result to the conversation without starting a turn. In mid-turn pi appends it when the turn ends. */
  async deliver({ type, text, details }: Result): Promise<void> {
    sendMasked(this.#dock, { customType: type, content: text, details, display: true }, { triggerTurn: false });
    if (this.#dock.ctx.mode === "print") await printOut(secretGuard(this.#dock).mask(text));
  }
}

export function activityOf(dock: Dock): Activity {
  return dock.service("activity", () => new Activity(dock));
}
