// Cookies and web storage between calls. They are in a file, not a profile: a profile forgets session cookies, and
// only one browser can open it.

import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Browser, BrowserContext, BrowserContextOptions, Page } from "playwright-core";
import { Type } from "typebox";
import { secretsInStore } from "../../lib/base/secrets/values.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { readStore, updateStore } from "../../lib/session/store.ts";
import type { Target } from "./target.ts";
import { valueWithin } from "./value-within.ts";

type State = Pick<Awaited<ReturnType<BrowserContext["storageState"]>>, "cookies" | "origins">;

const MAX_ORIGIN_CHARS = 10_000_000;
/** Shorter values are preferences, and masking them would garble the text. */
const TOKEN_CHARS = 20;
const MAX_TOKENS = 1000;
const STORAGE_MS = 5000;
const STORAGE = "[sessionStorage, localStorage].flatMap(Object.entries).map(([name, value]) => ({ name, value }))";

const schema = Type.Object({
  cookies: Type.Array(Type.Unsafe<State["cookies"][number]>(Type.Object({ name: Type.String() }))),
  origins: Type.Array(Type.Unsafe<State["origins"][number]>(Type.Object({ origin: Type.String() }))),
});

export interface Session {
  context: BrowserContext;
  /** What looks like a token in the cookies and storage, as they were opened and as `page` has them now. */
  tokens(page: Page): Promise<string[]>;
  /** Whether the file still holds what the context was opened with. */
  isCurrent(): Promise<boolean>;
  save(only?: "cookies"): Promise<void>;
}

/** Each project has a jar per origin, because a cookie on its own would go to every port of its host. */
export async function openSession(browser: Browser, target: Target, options: BrowserContextOptions): Promise<Session> {
  const { project, url, ignoreHttpsErrors, credentials } = target;
  const key = createHash("sha256").update(`${project.folder}\0${url.origin}`).digest("hex").slice(0, 24);
  // The gate treats a file of this name as a secret.
  const path = dataPath("drydock", "probe-sessions", key, "credentials.json");
  const store = { path, version: 1, schema, empty: (): State => ({ cookies: [], origins: [] }) };
  const { cookies, origins } = await readStore(store);
  const context = await browser.newContext({
    ...options,
    storageState: { cookies, origins },
    ignoreHTTPSErrors: ignoreHttpsErrors,
    httpCredentials: credentials,
    acceptDownloads: false,
  });
  return {
    context,
    async tokens(page) {
      // A page may be frozen, or be denied its storage.
      const items = page.evaluate(STORAGE).catch(() => []);
      const [current, stored] = await Promise.all([context.cookies(), valueWithin(STORAGE_MS, items)]);
      const all = [...cookies, ...current];
      return [
        ...all.map(({ value }) => value).filter((it) => it.length >= TOKEN_CHARS),
        ...secretsInStore("a login", JSON.stringify([all, stored, origins])).map(({ value }) => value),
      ].slice(0, MAX_TOKENS);
    },
    async isCurrent() {
      const saved = await readStore(store);
      return isDeepStrictEqual([saved.cookies, saved.origins], [cookies, origins]);
    },
    async save(only) {
      const now: State = only
        ? { cookies: await context.cookies(), origins }
        : await context.storageState({ indexedDB: true });
      now.origins = now.origins.map((it) =>
        JSON.stringify(it).length > MAX_ORIGIN_CHARS ? { origin: it.origin, localStorage: it.localStorage } : it,
      );
      if (isDeepStrictEqual([now.cookies, now.origins], [cookies, origins])) return;
      await updateStore(store, (saved) => {
        saved.cookies = merge(saved.cookies, cookies, now.cookies, (it) => `${it.name} ${it.domain} ${it.path}`);
        saved.origins = merge(saved.origins, origins, now.origins, (it) => it.origin);
      });
    },
  };
}

/** Applies only what this visit changed, so that it does not undo a login that another pi made meanwhile. */
export function merge<T>(saved: T[], before: T[], after: T[], keyOf: (item: T) => string): T[] {
  const byKey = (items: T[]): Map<string, T> => new Map(items.map((item) => [keyOf(item), item]));
  const [merged, old, fresh] = [byKey(saved), byKey(before), byKey(after)];
  for (const [key, item] of old) if (!fresh.has(key) && isDeepStrictEqual(merged.get(key), item)) merged.delete(key);
  for (const [key, item] of fresh) if (!isDeepStrictEqual(old.get(key), item)) merged.set(key, item);
  return [...merged.values()];
}
