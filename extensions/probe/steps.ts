// What a call does in the page: steps, the wait and the picture.
import type { Locator, Page } from "playwright-core";
import { listSome, oneLine } from "../../lib/base/text.ts";
import { isTimeout, playwrightMessage } from "./failures.ts";
import { firstVisible } from "./login.ts";
import { SCROLLS_INSIDE } from "./prompt.ts";
import type { Request, Step } from "./schema.ts";
import type { Settle } from "./settle.ts";

export const STEP_MS = 5000;
const WAIT_MS = 15_000;
const SHOT_MS = 20_000;
const MAX_HEIGHT = 16_000;
const SIDE = { least: 200, most: 4000 };
const VIEWPORTS = new Map(Object.entries({ desktop: "1280x800", tablet: "820x1180", mobile: "390x844" }));

export interface Size {
  width: number;
  height: number;
}

export function viewportOf(given = ""): Size {
  const name = given.trim().toLowerCase() || "desktop";
  const [, width = 0, height = 0] = (VIEWPORTS.get(name) ?? name).match(/^(\d+)\s*[x×]\s*(\d+)$/)?.map(Number) ?? [];
  if ([width, height].every((side) => side >= SIDE.least && side <= SIDE.most)) return { width, height };
  throw new Error(
    `"${oneLine(given, 40)}" is no viewport. Use desktop, tablet, mobile, or WIDTHxHEIGHT with sides from ${SIDE.least} to ${SIDE.most}.`,
  );
}

/** Before anything is done, so that a call is not left half done by a slip in its last step. */
export function checkSteps(steps: Step[] = []): void {
  for (const [at, { action, selector, value }] of steps.entries()) {
    const lacksValue = action === "press" ? !value : action === "fill" && value === undefined;
    const lacking = lacksValue ? "value" : action !== "press" && !selector?.trim() && "selector";
    if (lacking) throw new Error(`Step ${at + 1} (${action}) needs a \`${lacking}\`. Nothing was done.`);
  }
}

/** Says what could not be done, if anything. The page is captured either way, since it shows why. */
export async function performSteps(
  page: Page,
  { steps = [], waitFor }: Request,
  settle: Settle,
): Promise<string | undefined> {
  for (const [at, { action, selector, value = "" }] of steps.entries()) {
    const element = selector?.trim() ? firstVisible(page, selector) : undefined;
    try {
      if (action === "press") await (element ?? page.keyboard).press(value);
      else if (element) await (action === "fill" ? fill(element, value) : element.click());
    } catch (error) {
      const absent = isTimeout(error) && (await element?.count()) === 0;
      const stuck = absent ? "nothing visible matches" : "it is disabled, covered or still moving";
      const cause = isTimeout(error) ? stuck : oneLine(playwrightMessage(error));
      return `Step ${at + 1} (${action} ${oneLine(selector ?? value, 100)}) failed: ${cause}. Later steps were not done.`;
    }
  }
  if (waitFor?.trim()) {
    try {
      await firstVisible(page, waitFor).waitFor({ timeout: WAIT_MS });
    } catch (error) {
      const cause = isTimeout(error)
        ? `nothing visible matched in ${WAIT_MS / 1000} s`
        : oneLine(playwrightMessage(error));
      return `waitFor ${oneLine(waitFor, 100)} failed: ${cause}.`;
    }
  }
  if (steps.length > 0 || waitFor?.trim()) await settle();
  return undefined;
}

async function fill(element: Locator, value: string): Promise<void> {
  const options = await element.evaluate((it) =>
    it.localName === "select" ? [...it.options].flatMap(({ label, value }) => [label, value]) : undefined,
  );
  if (!options) return element.fill(value);
  if (!options.includes(value))
    throw new Error(`its options are ${listSome([...new Set(options)].filter(Boolean), 10)}`);
  await element.selectOption(value);
}

/** An app shell is as tall as the window, and its main pane does the scrolling. */
const HAS_SCROLLING_PANE = `document.documentElement.scrollHeight <= innerHeight &&
  [...document.querySelectorAll("body, body *")].some((it) => it.clientHeight > innerHeight / 2 &&
    it.scrollHeight > it.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(it).overflowY))`;

export interface Screenshot {
  png: Buffer;
  note?: string;
  failure?: string;
}

export async function takeScreenshot(
  page: Page,
  { selector, fullPage }: Request,
  { width }: Size,
): Promise<Screenshot> {
  // Playwright would wait for a font that never arrives.
  await page.evaluate(`document.fonts.status === "loading" && window.stop()`);
  const options = { animations: "disabled", timeout: SHOT_MS } as const;
  let failure: string | undefined;
  if (selector?.trim()) {
    const element = firstVisible(page, selector);
    try {
      if ((await element.count()) === 0) throw new Error("nothing visible matches");
      const { height = 0 } = (await element.boundingBox()) ?? {};
      if (height > MAX_HEIGHT) throw new Error(`it is over ${MAX_HEIGHT} pixels tall`);
      return { png: await element.screenshot({ ...options, timeout: STEP_MS }) };
    } catch (error) {
      failure = `selector ${oneLine(selector, 100)} failed: ${oneLine(playwrightMessage(error))}. The picture is of the page.`;
    }
  }
  if (!fullPage) return { png: await page.screenshot(options), failure };
  const clip = { x: 0, y: 0, width: Math.max(width, SIDE.most), height: MAX_HEIGHT };
  const png = await page.screenshot({ ...options, fullPage, clip });
  if (await page.evaluate(HAS_SCROLLING_PANE)) return { png, failure, note: SCROLLS_INSIDE };
  const isCut = png.readUInt32BE(20) === MAX_HEIGHT;
  return { png, failure, note: isCut ? `Only the top ${MAX_HEIGHT} pixels were captured.` : undefined };
}
