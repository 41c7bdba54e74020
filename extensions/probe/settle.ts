// When a page is done: no request in flight, no change to the document, and no timer about to fire.
import { setTimeout as sleep } from "node:timers/promises";
import type { Page, Request } from "playwright-core";
import { ownFrames } from "./frames.ts";
import { frameOf } from "./record.ts";
import { valueWithin } from "./value-within.ts";

/** The manual promises a capture within five seconds, and this leaves one of them for the screenshot. */
const SETTLE_MS = 4000;
/** Timers and changes count for this long. Later ones are clocks, polls and animations. */
const WATCH_MS = 2000;
/** And for this long after a response, which has yet to be drawn. */
const DRAW_MS = 500;
const QUIET_MS = 100;
const POLL_MS = 25;
const ENDLESS = new Set(["eventsource", "websocket", "media", "ping"]);

/** Knowing the timers lets a quiet page go at once, where a fixed wait would be too long for it and too short for others. */
const WATCHER = `(() => {
  const timers = new Map();
  let changed = 0;
  const set = (target, self, args) => {
    const id = Reflect.apply(target, self, args);
    if (timers.size < 10000) timers.set(id, performance.now() + (Number(args[1]) || 0));
    return id;
  };
  const clear = (target, self, args) => (timers.delete(args[0]), Reflect.apply(target, self, args));
  for (const kind of ["Timeout", "Interval"]) {
    window["set" + kind] = new Proxy(window["set" + kind], { apply: set });
    window["clear" + kind] = new Proxy(window["clear" + kind], { apply: clear });
  }
  new MutationObserver(() => (changed = performance.now()))
    .observe(document, { subtree: true, childList: true, characterData: true });
  window[Symbol.for("drydock.timers")] = timers;
  window[Symbol.for("drydock.busy")] = (left) => {
    const now = performance.now();
    for (const [id, due] of timers) if (due < now - ${QUIET_MS}) timers.delete(id);
    return left > 0 && (now - changed < ${QUIET_MS} || [...timers.values()].some((due) => due < now + left));
  };
})()`;

/** Waits for the page to settle, and gives the addresses that had still not answered. */
export type Settle = () => Promise<string[]>;

export async function watchActivity(page: Page): Promise<Settle> {
  // The context also hears the tabs that the page opens.
  const context = page.context();
  const open = new Set<Request>();
  let answeredAt = 0;
  const end = (request: Request): void => {
    if (open.delete(request)) answeredAt = performance.now();
  };
  const forget = (tab: Page): void => {
    for (const request of open) if ((frameOf(request)?.page() ?? tab) === tab) open.delete(request);
  };
  context.on("page", (tab) => {
    answeredAt = performance.now();
    tab.on("close", forget);
  });
  context.on("request", (request) => {
    if (request.serviceWorker()) return;
    // The requests of a document that is left are not always reported as ended.
    const frame = request.isNavigationRequest() ? frameOf(request) : undefined;
    if (frame && !frame.parentFrame()) forget(frame.page());
    if (!ENDLESS.has(request.resourceType())) open.add(request);
  });
  context.on("response", (response) => {
    // A body that the page never reads never finishes.
    const isStream = response.headers()["content-type"]?.startsWith("text/event-stream");
    if (isStream || response.status() >= 400) end(response.request());
  });
  context.on("requestfinished", end).on("requestfailed", end);
  await context.addInitScript(WATCHER);
  return async () => {
    const start = performance.now();
    const left = (): number => start + SETTLE_MS - performance.now();
    while (left() > 0 && !page.isClosed()) {
      await sleep(POLL_MS);
      const isQuiet = (): boolean => open.size === 0 && performance.now() - Math.max(start, answeredAt) >= QUIET_MS;
      if (!isQuiet()) continue;
      const watched = Math.max(start + WATCH_MS, answeredAt + DRAW_MS) - performance.now();
      const question = `window[Symbol.for("drydock.busy")]?.(${watched}) === true`;
      // It fails while a frame goes to another document.
      const answers = context
        .pages()
        .flatMap(ownFrames)
        .map((frame) => frame.evaluate(question).catch(() => true));
      const asked = Promise.all(answers).then((all) => all.includes(true));
      if ((await valueWithin(left(), asked)) === false && isQuiet()) break;
    }
    return [...open].map((request) => request.url());
  };
}
