// The tabs that a page opens. They share its context, and so its proxy, its login and its recorder.
import type { Page } from "playwright-core";
import { poll } from "./elements.ts";

const OPEN_MS = 3000;

/**
 * Playwright tells of a tab only once it has a document, which may be long after the click that opened it. Gives whether
 * any came.
 */
export async function awaitingNewTabs(page: Page, work: () => Promise<void>): Promise<boolean> {
  const context = page.context();
  const session = await context.newCDPSession(page);
  const tabs = { opened: 0, arrived: 0 };
  const arrived = (): void => void tabs.arrived++;
  session.on("Page.windowOpen", () => tabs.opened++);
  context.on("page", arrived);
  try {
    await session.send("Page.enable");
    await work();
    await poll(OPEN_MS, async () => (tabs.opened > tabs.arrived ? undefined : true));
    return tabs.arrived > 0;
  } finally {
    context.off("page", arrived);
    // The page may have closed, or be frozen.
    session.detach().catch(() => {});
  }
}
