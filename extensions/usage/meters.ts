// Each provider's reading: from the cache, from a response, or by asking.
import { createHash } from "node:crypto";
import { messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { Cache, type Entry, isDue, recordFetchResult, recordResponseLimits } from "./cache.ts";
import { fetchUsage } from "./fetch-usage.ts";
import type { Limit } from "./limits.ts";
import type { ProviderId } from "./provider-id.ts";
import { type Endpoint, PROVIDERS } from "./providers.ts";

export interface Reading {
  name: string;
  /** None without a login. */
  entry?: Entry;
  /** Only responses bring its figures. */
  passive?: boolean;
}

interface Account extends Reading {
  key?: string;
  endpoint?: Endpoint;
}

export class Meters {
  readonly cache = new Cache();
  onChange = (): void => {};
  readonly #dock: Dock;
  readonly #asking = new Map<ProviderId, Promise<void>>();
  #writes: Promise<unknown> = Promise.resolve();

  constructor(dock: Dock) {
    this.#dock = dock;
  }

  read(id: ProviderId): Reading {
    return this.#account(id);
  }

  /** Asks the provider if that is due, or joins the request under way. Never throws: a failure is part of the reading. */
  refresh(id: ProviderId, urgent = false): Promise<void> {
    const asking = this.#asking.get(id) ?? this.#refresh(id, urgent).finally(() => this.#asking.delete(id));
    this.#asking.set(id, asking);
    return asking;
  }

  /** Takes the figures that came with a response, without holding the response up. */
  recordFromResponse(id: ProviderId, limitsOf: (known: Limit[]) => Limit[]): void {
    if (limitsOf([]).length === 0) return;
    const { key } = this.#account(id);
    if (key) void this.#update(key, (entry) => recordResponseLimits(entry, limitsOf(entry.limits), Date.now()));
  }

  async #refresh(id: ProviderId, urgent: boolean): Promise<void> {
    await this.#writes;
    const { name, key, endpoint, entry } = this.#account(id);
    if (!key || !endpoint || !entry || !isDue(entry, Date.now(), urgent)) return;
    // Claimed under the lock, so that of several processes that find it due, one asks.
    const ours = await this.#update(key, (latest) => {
      const due = isDue(latest, Date.now(), urgent);
      if (due) Object.assign(latest, { askedAt: Date.now(), awayMs: undefined });
      return due;
    });
    if (!ours) return;
    const answer = await fetchUsage(name, endpoint, this.#dock.closing);
    if (!this.#dock.closing.aborted) await this.#update(key, (latest) => recordFetchResult(latest, answer, Date.now()));
  }

  /** In order, so that a later response's figures are never overtaken. */
  async #update<T>(key: string, change: (entry: Entry) => T): Promise<T> {
    const written = this.#dock.hold(this.#writes.then(() => this.cache.update(key, change)));
    this.#writes = written;
    const result = await written;
    this.onChange();
    return result;
  }

  #account(id: ProviderId): Account {
    const { name, login } = PROVIDERS[id];
    try {
      const found = this.#dock.closing.aborted ? undefined : login(this.#dock.ctx.modelRegistry);
      if (!found) return { name };
      const key = `${id}:${createHash("sha256").update(found.account).digest("hex").slice(0, 12)}`;
      return { name, key, endpoint: found.endpoint, passive: !found.endpoint, entry: this.cache.read(key) };
    } catch (error) {
      return { name, entry: { limits: [], error: messageOf(error) } };
    }
  }
}

export function metersOf(dock: Dock): Meters {
  return dock.service("usage-meters", () => new Meters(dock));
}
