// A new tab for each visit. Opening one takes as long as loading a page, so the next is opened in advance.
import type { Browser, Page } from "playwright-core";
import type { Dock } from "../../lib/session/dock.ts";
import type { Size } from "./picture.ts";
import { REPORT_THROWN_OBJECTS, Recorder } from "./record.ts";
import { openSession, type Session } from "./sessions.ts";
import { type Settle, watchActivity } from "./settle.ts";
import { STEP_MS } from "./step-actions.ts";
import type { Target } from "./target.ts";
import { valueWithin } from "./value-within.ts";

const CLOSE_MS = 5000;

export interface BlankTab extends Session {
  page: Page;
  recorder: Recorder;
  settle: Settle;
}

/** What a tab is opened with, and cannot change later. */
const kindOf = ({ project, url, ignoreHttpsErrors, credentials }: Target, size: Size): string =>
  JSON.stringify([project.folder, url.origin, ignoreHttpsErrors, credentials, size]);

class Tabs {
  readonly #browser: Browser;
  #spare: { kind: string; tab: Promise<BlankTab | undefined> } | undefined;

  constructor(browser: Browser) {
    this.#browser = browser;
  }

  async take(target: Target, size: Size): Promise<BlankTab> {
    const spare = this.#spare;
    this.#spare = undefined;
    const tab = spare?.kind === kindOf(target, size) ? await spare.tab : undefined;
    if (tab && (await isUsable(tab))) return tab;
    void spare?.tab.then(closeTab);
    return this.#open(target, size);
  }

  /** Closes the tab, and opens a spare one with the same settings for the next visit. */
  giveBack(tab: BlankTab, target: Target, size: Size): void {
    void closeTab(tab);
    // If it cannot be opened, the next visit tries for itself and reports why.
    this.#spare ??= { kind: kindOf(target, size), tab: this.#open(target, size).catch(() => undefined) };
  }

  async #open(target: Target, size: Size): Promise<BlankTab> {
    const session = await openSession(this.#browser, target, { viewport: size });
    try {
      const page = await session.context.newPage();
      page.setDefaultTimeout(STEP_MS);
      await session.context.addInitScript(REPORT_THROWN_OBJECTS);
      return { ...session, page, recorder: new Recorder(page), settle: await watchActivity(page) };
    } catch (error) {
      await closeTab(session);
      throw error;
    }
  }
}

/** While it waited, the system may have ended it, or another pi may have logged in. */
async function isUsable({ page, isCurrent }: BlankTab): Promise<boolean> {
  const checks = Promise.all([page.evaluate("true"), isCurrent()]).then((all) => all.every(Boolean));
  return (await valueWithin(CLOSE_MS, checks).catch(() => false)) === true;
}

export async function closeTab(session?: Session): Promise<void> {
  if (session) await valueWithin(CLOSE_MS, session.context.close()).catch(() => {});
}

export function tabsOf(dock: Dock, browser: Browser): Tabs {
  const known = dock.service("probe-tabs", () => new WeakMap<Browser, Tabs>());
  const tabs = known.get(browser) ?? new Tabs(browser);
  known.set(browser, tabs);
  return tabs;
}
