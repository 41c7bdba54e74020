// Loads what a page holds back until it is scrolled to, so that `fullPage` shows it and reports its errors.
import type { Page } from "playwright-core";
import { ownFrames } from "./frames.ts";
import { MAX_HEIGHT, SCROLLING_PANE } from "./picture.ts";
import type { Settle } from "./settle.ts";

/** A lazy frame may hold lazy images. */
const MAX_ROUNDS = 3;
/** A debounced script looks only once the scrolling rests, so each screen stays until the timers that it set are due. */
const REST_MS = { each: 500, all: 10_000 };

/** For scripts that watch what comes into view. An endless list is followed only as far as it reached at the start. */
const SCROLL_THROUGH = `(async () => {
  const pane = ${SCROLLING_PANE} || document.scrollingElement;
  const { scrollLeft: left, scrollTop: top, clientHeight } = pane;
  const end = Math.min(pane.scrollHeight, ${MAX_HEIGHT});
  if (end <= clientHeight) return false;
  const drawn = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const timers = window[Symbol.for("drydock.timers")];
  const deadline = performance.now() + ${REST_MS.all};
  for (let y = 0; y < end; y += clientHeight) {
    const earlier = new Set(timers.keys());
    pane.scrollTo({ left, top: y, behavior: "instant" });
    await drawn();
    const now = performance.now();
    const latest = Math.min(now + ${REST_MS.each}, deadline);
    const dues = [...timers].flatMap(([id, due]) => (!earlier.has(id) && due > now && due <= latest ? due : []));
    if (dues.length > 0) await new Promise((done) => setTimeout(done, Math.max(...dues) - now + 1)).then(drawn);
  }
  pane.scrollTo({ left, top, behavior: "instant" });
  return true;
})()`;

export async function loadLazyContent(page: Page, settle: Settle): Promise<void> {
  // These fail while a frame goes to another document, which then has nothing to load.
  let scrolled = await page.evaluate(SCROLL_THROUGH).catch(() => false);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const counts = ownFrames(page).map((frame) =>
      frame
        .locator(":is(img, iframe)[loading=lazy i]")
        .evaluateAll((all) => all.map((it) => it.setAttribute("loading", "eager")).length)
        .catch(() => 0),
    );
    if (!(await Promise.all(counts)).some(Boolean) && !scrolled) return;
    scrolled = false;
    await settle();
  }
}
