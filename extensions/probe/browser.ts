// Starting the browser, and keeping it open between calls.
import type { Browser } from "playwright-core";
import { lazy } from "../../lib/base/lazy.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { Lifeline } from "../../lib/work/process/lifeline.ts";
import { withDescendants } from "../../lib/work/process/tree.mjs";
import { fenceOf, isFenced, ONLY_PROXY } from "./fence.ts";
import { findBrowser } from "./find-browser.ts";
import { BROWSER_FIX } from "./prompt.ts";

const LAUNCH_MS = 60_000;
/** Some of Chromium's services have no off switch, only an address. It never connects to port 1. */
const NOWHERE = "http://127.0.0.1:1";
export const QUIET = [
  `--gaia-url=${NOWHERE}`,
  `--gcm-checkin-url=${NOWHERE}`,
  `--component-updater=url-source=${NOWHERE}`,
  `--autofill-server-url=${NOWHERE}`,
  "--disable-domain-reliability",
];

/** A browser on a throwaway profile, driven over a pipe: it opens no port, and exits when pi's end closes. */
export async function launch(dock: Dock, { visible = false, fenced = false } = {}): Promise<Browser> {
  const executablePath = await findBrowser(dock);
  // Only its default export is whole under both of pi's ways to load a CommonJS package.
  const { chromium } = (await lazy(() => import("playwright-core"))).default;
  // Chromium goes straight to loopback unless it is told not to.
  const proxy = fenced ? { server: await fenceOf(dock), bypass: "<-loopback>" } : undefined;
  const start = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      executablePath,
      headless: !visible,
      chromiumSandbox,
      args: fenced ? [...QUIET, ...ONLY_PROXY] : QUIET,
      proxy,
      timeout: LAUNCH_MS,
      // pi handles these signals itself.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  // Chromium's own sandbox cannot work for root, nor in most containers.
  const browser = await start(process.getuid?.() !== 0)
    .catch((error) =>
      /sandboxing failed|no usable sandbox/i.test(messageOf(error)) ? start(false) : Promise.reject(error),
    )
    .catch((error) => {
      const message = messageOf(error);
      if (visible && /X ?server|\$DISPLAY/i.test(message)) {
        throw new Error(
          "There is no display to open a browser on. Run /probe login on a desktop, or use /probe setup.",
          { cause: error },
        );
      }
      const cause = message.match(/\[err\] (.+)/)?.[1] ?? message.split("\n")[0] ?? "";
      throw new Error(`The browser ${executablePath} did not start: ${oneLine(cause, 300)}. ${BROWSER_FIX}`, {
        cause: error,
      });
    });
  if (process.platform !== "win32") await killWhenPiEnds(browser);
  return browser;
}

/** A browser that hangs would not notice its pipe closing. */
async function killWhenPiEnds(browser: Browser): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const pid = processInfo.find(({ type }) => type === "browser")?.id;
  // A confined package, as Flatpak's, reports an id from its own namespace, which here is another process's.
  if (!pid || !withDescendants((it) => it.pid === process.pid).some((it) => it.pid === pid)) return;
  const lifeline = new Lifeline();
  lifeline.add(pid);
  browser.on("disconnected", () => {
    lifeline.remove(pid);
    lifeline.close();
  });
}

class SharedBrowser {
  readonly #dock: Dock;
  readonly #fenced: boolean;
  #browser: Promise<Browser> | undefined;
  #users = 0;
  #idle: NodeJS.Timeout | undefined;

  constructor(dock: Dock, fenced: boolean) {
    this.#fenced = fenced;
    this.#dock = dock;
    dock.closing.addEventListener("abort", () => this.#close());
  }

  async use<T>(work: (browser: Browser) => Promise<T>): Promise<T> {
    this.#dock.closing.throwIfAborted();
    clearTimeout(this.#idle);
    this.#users++;
    try {
      this.#browser ??= this.#start();
      return await work(await this.#browser);
    } finally {
      if (--this.#users === 0 && !this.#dock.closing.aborted) {
        this.#idle = setTimeout(() => this.#close(), this.#dock.settings.probe.idleMinutes * 60_000).unref();
      }
    }
  }

  #start(): Promise<Browser> {
    const starting = launch(this.#dock, { fenced: this.#fenced });
    const forget = (): void => {
      if (this.#browser === starting) this.#browser = undefined;
    };
    starting.then((browser) => browser.on("disconnected", forget), forget);
    return starting;
  }

  #close(): void {
    clearTimeout(this.#idle);
    const closed = this.#browser?.then((browser) => browser.close()).catch(() => {});
    this.#browser = undefined;
    if (closed) void this.#dock.hold(closed);
  }
}

export function withBrowser<T>(dock: Dock, work: (browser: Browser) => Promise<T>): Promise<T> {
  const fenced = isFenced(dock);
  return dock
    .service(fenced ? "probe-fenced-browser" : "probe-browser", () => new SharedBrowser(dock, fenced))
    .use(work);
}
