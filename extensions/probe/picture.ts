// The size of the window, and the picture of the page.
import type { Page } from "playwright-core";
import { oneLine } from "../../lib/base/text.ts";
import { exactAmong, matchesOf } from "./elements.ts";
import { playwrightMessage } from "./failures.ts";
import { SCROLLS_INSIDE } from "./prompt.ts";
import type { Request } from "./schema.ts";
import { STEP_MS } from "./step-actions.ts";

const SHOT_MS = 20_000;
export const MAX_HEIGHT = 16_000;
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

/** An app shell is as tall as the window, and its main pane does the scrolling. */
export const SCROLLING_PANE = `(document.documentElement.scrollHeight <= innerHeight &&
  [...document.querySelectorAll("body, body *")].find((it) => it.clientHeight > innerHeight / 2 &&
    it.scrollHeight > it.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(it).overflowY)))`;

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
    try {
      const found = await matchesOf(page, selector);
      const element = (exactAmong(found, selector)[0] ?? found[0])?.element;
      if (!element) throw new Error("nothing visible matches");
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
  if (await page.evaluate(`Boolean(${SCROLLING_PANE})`)) return { png, failure, note: SCROLLS_INSIDE };
  const isCut = png.readUInt32BE(20) === MAX_HEIGHT;
  return { png, failure, note: isCut ? `Only the top ${MAX_HEIGHT} pixels were captured.` : undefined };
}
