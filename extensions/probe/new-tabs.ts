// The tabs that a page opens. They share its context, and so its proxy, its login and its recorder.
import type { Page } from "playwright-core";
import { poll } from "./elements.ts";

const OPEN_MS = 3000;

/** Playwright tells of a tab only once it has a document, which may be long after the click that opened it. */
export async function awaitingNewTabs(page: Page, work: () => Promise<void>): Promise<void> {
  const context = page.context();
  const session = await context.newCDPSession(page);
  let awaited = 0;
  const arrived = (): void => void awaited--;
  session.on("Page.windowOpen", () => awaited++);
  context.on("page", arrived);
  try {
    await session.send("Page.enable");
    await work();
    await poll(OPEN_MS, async () => (awaited > 0 ? undefined : true));
  } finally {
    context.off("page", arrived);
    // The page may have closed, or be frozen.
    session.detach().catch(() => {});
  }
}
