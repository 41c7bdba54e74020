// What each kind of step does.
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { listSome } from "../../lib/base/text.ts";
import { type Match, matchesOf, miss, poll, showsWords, squeezed } from "./elements.ts";
import { isTimeout } from "./failures.ts";
import { foreignFramesNote } from "./frames.ts";
import type { Step } from "./schema.ts";
import { holds } from "./shown-text.ts";

export const STEP_MS = 5000;
/** Some widgets start a drag only after the button has been held, or the pointer has moved a little. */
const DRAG = { holdMs: 300, nudge: 8, moves: 12, restMs: 100 };

export interface Acting {
  page: Page;
  /** Empty if the step has none. */
  selector: string;
  value: string;
  find(selector?: string): Promise<Locator>;
}

export const ACTIONS: Record<Step["action"], (step: Acting) => Promise<unknown>> = {
  click: async ({ find }) => (await find()).click(),
  hover: async ({ find }) => (await find()).hover(),
  press: async ({ page, selector, value, find }) => (selector ? await find() : page.keyboard).press(value),
  fill,
  drag,
  scroll,
  upload,
  expect: ({ page, selector, value }) => expectVisible(page, selector, value, STEP_MS),
};

async function fill({ find, value }: Acting): Promise<void> {
  const element = await find();
  const options = await element.evaluate((it) => {
    const field = it.control ?? it;
    return field.localName === "select" ? [...field.options].flatMap(({ label, value }) => [label, value]) : undefined;
  });
  if (!options) return element.fill(value);
  if (!options.includes(value))
    throw new Error(`its options are ${listSome([...new Set(options)].filter(Boolean), 10)}`);
  await element.selectOption(value);
}

async function centreOf(element: Locator): Promise<{ x: number; y: number }> {
  await element.scrollIntoViewIfNeeded();
  const box = await element.boundingBox();
  if (!box) throw new Error("the element went away");
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** A real pointer's moves serve both HTML5 drag and drop and widgets that follow the pointer themselves. */
async function drag({ page: { mouse }, find, value }: Acting): Promise<void> {
  const source = await find();
  await source.hover();
  const from = await centreOf(source);
  await mouse.down();
  try {
    await sleep(DRAG.holdMs);
    await mouse.move(from.x + DRAG.nudge, from.y + DRAG.nudge, { steps: 2 });
    // A drop zone may appear only once the drag has begun.
    const to = await centreOf(await find(value));
    await mouse.move(to.x, to.y, { steps: DRAG.moves });
    await sleep(DRAG.restMs);
    await mouse.move(to.x, to.y);
  } catch (error) {
    // Letting go here would drop it on whatever lies under the pointer.
    await mouse.move(from.x, from.y);
    throw error;
  } finally {
    await mouse.up();
  }
}

/** How far a `scroll` goes, in pixels downwards. Not a number if `value` is no distance. */
export function distanceOf(value: string): number {
  const word = value.trim().toLowerCase();
  return word === "top" ? -1e9 : word === "bottom" ? 1e9 : Number(word.match(/^([+-]?\d{1,9})(px)?$/)?.[1]);
}

async function scroll({ page, selector, value, find }: Acting): Promise<void> {
  const element = selector ? await find() : page.locator(":root");
  if (!value.trim()) return element.scrollIntoViewIfNeeded();
  await element.evaluate((start, top) => {
    const { scrollingElement, defaultView, body } = start.ownerDocument;
    const scrolls = (it: typeof start): boolean =>
      it.scrollHeight > it.clientHeight + 1 &&
      (it === scrollingElement || /auto|scroll/.test(defaultView.getComputedStyle(it).overflowY));
    let pane = start;
    while (pane && !scrolls(pane)) pane = pane.parentElement ?? pane.getRootNode().host;
    // In an app shell the page stands still, and its largest pane scrolls.
    const area = (it: typeof start): number => it.clientHeight * it.clientWidth;
    pane ??= [body, ...start.querySelectorAll("*")].filter(scrolls).sort((a, b) => area(b) - area(a))[0];
    pane?.scrollBy({ top, behavior: "instant" });
    return new Promise((drawn) => defaultView.requestAnimationFrame(drawn));
  }, distanceOf(value));
}

/** `value` is a path that `withUploads` has checked. */
async function upload({ page, find, value }: Acting): Promise<void> {
  const element = await find();
  if (await element.evaluate((it) => (it.control ?? it).type === "file")) return element.setInputFiles(value);
  const opening = page.waitForEvent("filechooser").catch((error) => {
    throw isTimeout(error) ? new Error("it is no file input, and a click on it opened no file chooser") : error;
  });
  const [clicked, opened] = await Promise.allSettled([element.click(), opening]);
  if (clicked.status === "rejected") throw clicked.reason;
  if (opened.status === "rejected") throw opened.reason;
  await opened.value.setFiles(value);
}

export async function expectVisible(page: Page, selector: string, text: string, ms: number): Promise<void> {
  let found: Match[] = [];
  const fits = (it: Match): boolean =>
    showsWords(it, selector) && (!text.trim() || holds(it.text, squeezed(text), it.anyCase));
  const holding = await poll(ms, async () => {
    found = await matchesOf(page, selector);
    return found.find((it) => !it.isUnseen && fits(it));
  });
  if (holding) return;
  if (found.some(fits)) throw miss("it is there, but fully transparent, folded away or off the screen", found);
  if (found.length > 0) throw miss(`no match holds ${text ? JSON.stringify(text) : "that text"}`, found);
  const cause = `nothing visible matched in ${ms / 1000} s${foreignFramesNote(page)}`;
  throw miss(cause, await matchesOf(page, selector, false));
}
