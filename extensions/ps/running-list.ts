// What `/ps` lists: this conversation's activity, what features have running elsewhere, and what has finished.

import { setTimeout as sleep } from "node:timers/promises";
import type { About } from "../../lib/app/entry.ts";
import type { Found } from "../../lib/base/secrets/found.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { type Finished, historyOf, keyOf } from "../../lib/work/activity/history.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import type { Mask } from "./describe.ts";
import type { FindSecrets } from "./masked-line.ts";

const ANSWER_TIMEOUT_MS = 5000;

export class RunningList {
  /** The guard for secrets, as of the moment that the list was opened. */
  readonly mask: Mask;
  readonly findSecrets: FindSecrets;
  readonly #dock: Dock;
  /** By feature. An entry stays one object while it runs, so that it can be selected and seen to end. */
  readonly #elsewhere = new Map<string, Item[]>();
  readonly #failures = new Map<string, string>();
  readonly #asking = new Map<string, Promise<void>>();
  readonly #stopping = new WeakSet<Item>();
  readonly #stopErrors = new WeakMap<Item, string>();

  constructor(dock: Dock) {
    this.#dock = dock;
    const guard = secretGuard(dock);
    this.mask = guard.mask;
    this.findSecrets = (text): Found[] => guard.find(text);
    historyOf(dock).renewLogs();
  }

  /** Each run is followed by its lanes. */
  list(): Item[] {
    const own = activityOf(this.#dock).list();
    // Since its feature was asked, a server may have joined the conversation's own list, or have been stopped.
    const known = new Set(own.map(keyOf));
    const isNew = (it: Item): boolean => !known.has(keyOf(it)) && !historyOf(this.#dock).hasEnded(it);
    const items = [...own, ...[...this.#elsewhere.values()].flat().filter(isNew)];
    const family = (item: Item): Item[] => [item, ...items.filter((it) => it.parent === item).flatMap(family)];
    return items.filter(({ parent }) => !parent || !items.includes(parent)).flatMap(family);
  }

  finished(): Finished {
    return historyOf(this.#dock).finished();
  }

  problems(): string[] {
    return [...this.#failures].map(([name, why]) => `Could not list ${name}: ${why}`);
  }

  /** Whether a feature has yet to give its first answer. */
  get loading(): boolean {
    return [...this.#asking.keys()].some((name) => !this.#elsewhere.has(name) && !this.#failures.has(name));
  }

  /** What to say in place of the entry's own detail, if anything. */
  state(item: Item): string | undefined {
    if (!this.list().includes(item)) return "ended";
    return this.#stopErrors.get(item) ?? (this.#stopping.has(item) ? "stopping" : undefined);
  }

  /** It asks no question. It never throws: a failure becomes the entry's state. */
  async stop(item: Item): Promise<void> {
    if (!this.list().includes(item)) return;
    this.#stopping.add(item);
    this.#stopErrors.delete(item);
    try {
      await item.stop();
    } catch (error) {
      this.#stopErrors.set(item, `could not stop: ${oneLine(messageOf(error))}`);
    }
  }

  /** Why the entry cannot take a message now, if it cannot. */
  whyNoMessage(item: Item): string | undefined {
    if (!item.send) return "Only a lane can take a message.";
    if (typeof item.send === "string") return item.send;
    return this.state(item) ? "The lane has ended, so nothing was sent." : undefined;
  }

  /** Throws if the message was not taken. */
  send(item: Item, text: string): void {
    const refusal = this.whyNoMessage(item);
    if (refusal || typeof item.send !== "function") throw new Error(refusal);
    item.send(text);
  }

  /** Asks every feature that is not still busy with the last request. Never throws. */
  async refresh(): Promise<void> {
    const features: About[] = [...this.#dock.features.values()];
    const asked = features.filter((feature) => feature.elsewhere);
    await Promise.all(asked.map((feature) => this.#asking.get(feature.name) ?? this.#askWithTimeout(feature)));
  }

  #askWithTimeout(feature: About): Promise<void> {
    const answered = new AbortController();
    const signal = AbortSignal.any([answered.signal, this.#dock.closing]);
    const asking = sleep(ANSWER_TIMEOUT_MS, undefined, { signal }).then(
      () => void this.#failures.set(feature.name, `no answer in ${ANSWER_TIMEOUT_MS / 1000} s`),
      () => {},
    );
    void this.#ask(feature).then(() => {
      this.#asking.delete(feature.name);
      answered.abort();
    });
    this.#asking.set(feature.name, asking);
    return asking;
  }

  /** After a failure the feature's last entries stay listed: nothing says that they ended. */
  async #ask({ name, elsewhere }: About): Promise<void> {
    try {
      const fresh = (await elsewhere?.(this.#dock)) ?? [];
      const known = new Map(this.#elsewhere.get(name)?.map((item) => [factsOf(item), item]));
      const items = fresh.map((item) => {
        const old = known.get(factsOf(item));
        known.delete(factsOf(item));
        return old ? Object.assign(old, item) : item;
      });
      this.#elsewhere.set(name, items);
      this.#failures.delete(name);
    } catch (error) {
      this.#failures.set(name, oneLine(messageOf(error), 400));
    }
  }
}

function factsOf({ kind, id, title, startedAt, logs }: Item): string {
  return JSON.stringify([kind, id ?? title, startedAt, logs]);
}
