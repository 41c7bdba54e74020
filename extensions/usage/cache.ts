// The figures that all pi processes share, and the rule for when one of them may ask for new ones.
import { type Static, Type } from "typebox";
import { messageOf } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { readStoreSync, type Store, updateStore } from "../../lib/session/store.ts";
import type { Failure } from "./fetch-usage.ts";
import { isOfPool, type Limit, limitSchema, type PlanUsage } from "./limits.ts";

const MINUTE = 60_000;
const PERIOD = 5 * MINUTE;
const LONGEST_PAUSE = 60 * MINUTE;
const LONGEST_BAN = 24 * 60 * MINUTE;
const KEPT = 35 * 24 * 60 * MINUTE;

const entrySchema = Type.Object({
  limits: Type.Array(limitSchema),
  plan: Type.Optional(Type.String()),
  credits: Type.Optional(Type.String()),
  /** When figures last arrived, from our own request or with a model's response. */
  seenAt: Type.Optional(Type.Number()),
  askedAt: Type.Optional(Type.Number()),
  failures: Type.Optional(Type.Number()),
  error: Type.Optional(Type.String()),
  /** How long after `askedAt` the server wants no request, not even by Refresh. */
  awayMs: Type.Optional(Type.Number()),
});
const schema = Type.Object({ accounts: Type.Record(Type.String(), entrySchema) });

export type Entry = Static<typeof entrySchema>;

/** `urgent` is the user's Refresh. A time in the future, left by a clock that was set back, holds nothing up. */
export function isDue(entry: Entry, now: number, urgent: boolean): boolean {
  const within = (at: number | undefined, ms: number): boolean => at !== undefined && Math.abs(now - at) < ms;
  if (within(entry.askedAt, entry.awayMs ?? 0)) return false;
  const pause = Math.min(PERIOD * 2 ** Math.max(0, (entry.failures ?? 0) - 1), LONGEST_PAUSE);
  return urgent || !(within(entry.seenAt, PERIOD) || within(entry.askedAt, pause));
}

export function recordFetchResult(entry: Entry, answer: PlanUsage | Failure, now: number): void {
  if ("error" in answer) {
    const awayMs = answer.awayMs === undefined ? undefined : Math.min(answer.awayMs || PERIOD, LONGEST_BAN);
    Object.assign(entry, { error: answer.error, awayMs, failures: (entry.failures ?? 0) + 1 });
  } else Object.assign(entry, answer, { seenAt: now, failures: 0, error: undefined, awayMs: undefined });
}

function sharesPool(known: Limit, { pool, poolName }: Limit): boolean {
  return [pool, poolName].some((it) => it !== undefined && isOfPool(known, it));
}

/** A response may carry only some of the limits. The others stay until they reset. */
export function recordResponseLimits(entry: Entry, limits: Limit[], now: number): void {
  const current = entry.limits.filter(({ resetsAt = now }) => resetsAt >= now);
  const named = limits.map((limit) => {
    const known = entry.limits.find((it) => sharesPool(it, limit));
    if (!known) return limit;
    // A quota that was known only by its name takes its id now.
    const pool = known.pool === known.poolName ? limit.pool : known.pool;
    return { ...limit, pool, poolName: limit.poolName ?? known.poolName };
  });
  const kept = current.map((old) => named.find((it) => it.name === old.name && sharesPool(old, it)) ?? old);
  entry.limits = [...new Map([...kept, ...named].map((limit) => [`${limit.pool} ${limit.name}`, limit])).values()];
  Object.assign(entry, { seenAt: now, error: undefined });
}

/** While the file cannot be used, this process goes on from memory, under the same rule. */
export class Cache {
  problem: string | undefined;
  #accounts: Record<string, Entry> = {};
  #unwritable = false;
  readonly #store: Store<typeof schema> = {
    path: dataPath("usage", "cache.json"),
    version: 1,
    schema,
    empty: () => ({ accounts: {} }),
  };

  read(key: string): Entry {
    try {
      if (!this.#unwritable) this.#accounts = readStoreSync(this.#store).accounts;
    } catch (error) {
      this.problem = messageOf(error);
    }
    return this.#accounts[key] ?? { limits: [] };
  }

  async update<T>(key: string, change: (entry: Entry) => T): Promise<T> {
    const apply = (accounts: Record<string, Entry>): T => {
      for (const [name, { seenAt = 0, askedAt = 0 }] of Object.entries(accounts)) {
        if (Math.max(seenAt, askedAt) < Date.now() - KEPT) delete accounts[name];
      }
      accounts[key] ??= { limits: [] };
      return change(accounts[key]);
    };
    try {
      const result = await updateStore(this.#store, ({ accounts }) => apply(accounts));
      [this.problem, this.#unwritable] = [undefined, false];
      return result;
    } catch (error) {
      [this.problem, this.#unwritable] = [messageOf(error), true];
      return apply(this.#accounts);
    }
  }
}
