// From a selector to the element that it means, in the page, its own frames and their open shadow roots.
import { setTimeout as sleep } from "node:timers/promises";
import type { Frame, Locator, Page } from "playwright-core";
import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { foreignFramesNote, ownFrames } from "./frames.ts";
import { describeElements, holds, type Shown } from "./shown-text.ts";

const POLL_MS = 50;
const MAX_MATCHES = 1000;
const NTH = /^(.*\S)\s*>>\s*nth=(-?\d+)\s*$/s;
/** The selectors that also match a part of a text: `text=Save`, `:text("Save")` and `:has-text("Save")`. */
const LOOSE = [/(?:^|>>)\s*text=(?!["'/])((?:(?!>>).)+)$/s, /:(?:has-)?text\(["']((?<=")[^"]*|(?<=')[^']*)["']\)\s*$/];
/** The same before a selector's end, where they say which row or card is meant. */
const LOOSE_SCOPE =
  /(?<=(?:^|>>)\s*text=)(?!["'/])(?:(?!>>).)+(?=>>)|(?<=:(?:has-)?text\((["']))(?<!:not\([^()]*\(.)(?:(?!\1).)+(?=\1\)\s*\S)/gs;
const LEFT_DOCUMENT = /context was destroyed|frame (was|got) detached/i;

export interface Match extends Shown {
  element: Locator;
  isVisible: boolean;
  inFrame: boolean;
}

/** Why a step failed. `seen` is text of the page, which has yet to be masked and cut. */
export interface Miss extends Error {
  seen?: string[];
  /** Nothing was there to list, so the outline of the page says more. */
  wantsOutline?: boolean;
}

export function miss(cause: string, matches: Match[]): Miss {
  const seen = matches.map(({ tag, text, isVisible, inFrame }, at) => {
    return `${isVisible ? `nth=${at}` : "hidden"} <${tag}>${inFrame ? " in a frame" : ""} ${text}`;
  });
  return Object.assign(new Error(cause), { seen, wantsOutline: matches.length === 0 });
}

export function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

async function isShown(frame: Frame): Promise<boolean> {
  const parent = frame.parentFrame();
  return !parent || ((await (await frame.frameElement()).isVisible()) && isShown(parent));
}

async function matchesIn(frame: Frame, selector: string, visible: boolean): Promise<Match[]> {
  const isFrameShown = await isShown(frame);
  if (visible && !isFrameShown) return [];
  const all = isFrameShown ? frame.locator(selector).filter({ visible }) : frame.locator(selector);
  const near = scopesOf(selector);
  const found = await all.evaluateAll(describeElements, { most: MAX_MATCHES, visible, near });
  const inFrame = frame.parentFrame() !== null;
  // Playwright also finds `tr:has-text("Order 1") button` in the row of "Order 12".
  const isInScope = ({ around }: Shown): boolean =>
    around.every((places, at) => places.length === 0 || places.some((it) => holds(it, `${near[at]}`, true)));
  return found
    .map((it, at) => ({ ...it, text: squeezed(it.text), element: all.nth(at), isVisible: visible, inFrame }))
    .filter(isInScope);
}

/** Among alternatives, a match need not lie near any one of the texts. */
function scopesOf(selector: string): string[] {
  if (
    selector
      .replace(LOOSE_SCOPE, "")
      .replace(/"[^"]*"|'[^']*'/g, "")
      .includes(",")
  )
    return [];
  return (selector.match(LOOSE_SCOPE) ?? []).map(squeezed).filter(Boolean);
}

/** A closing `>> nth=N` counts across frames, as the list in a refusal does. */
export async function matchesOf(page: Page, selector: string, visible = true): Promise<Match[]> {
  const [, base = selector, nth] = selector.match(NTH) ?? [];
  const inFrames = ownFrames(page).map((frame) =>
    matchesIn(frame, base, visible).catch((error) =>
      frame.isDetached() || LEFT_DOCUMENT.test(error.message) ? [] : Promise.reject(error),
    ),
  );
  const all = (await Promise.all(inFrames)).flat();
  return nth === undefined ? all : [all.at(Number(nth)) ?? []].flat();
}

/** Asks until the answer is something, or the time is up. */
export async function poll<T>(ms: number, ask: () => Promise<T | undefined>): Promise<T | undefined> {
  const end = performance.now() + ms;
  for (;;) {
    const answer = await ask();
    if (answer !== undefined || performance.now() > end) return answer;
    await sleep(POLL_MS);
  }
}

function wordsOf(selector: string): string | undefined {
  const [words] = LOOSE.flatMap((form) => selector.match(form)?.[1] ?? []);
  return words && squeezed(words);
}

/** Those whose whole text is what the selector spells, in the same case if there are such. */
export function exactAmong(matches: Match[], selector: string): Match[] {
  const words = wordsOf(selector);
  if (words === undefined) return matches;
  const same = matches.filter(({ text }) => text === words);
  return same.length > 0 ? same : matches.filter(({ text }) => equalsIgnoringCase(text, words));
}

/** Playwright also finds `text=Saved` in "Unsaved", and in a part of the element that is not shown. */
export function showsWords({ text }: Match, selector: string): boolean {
  const words = wordsOf(selector);
  return !words || holds(text, words, true);
}

export interface Search {
  ms: number;
  /** Lets the page finish drawing, before anything but a sole exact match is believed. */
  settle(): Promise<unknown>;
  /** A hidden file input will do, since most are hidden behind a button. */
  orHiddenInput?: boolean;
}

/** The one element to act on. It throws a `Miss` where it would have to guess. */
export async function theElement(page: Page, selector: string, search: Search): Promise<Match> {
  const look = async (): Promise<Match[] | undefined> => {
    const visible = await matchesOf(page, selector);
    const hidden = visible.length === 0 && search.orHiddenInput ? await matchesOf(page, selector, false) : [];
    const found = [...visible, ...hidden.filter(({ tag }) => tag === "input")];
    return found.length > 0 ? found : undefined;
  };
  let found = (await poll(search.ms, look)) ?? [];
  if (found.length > 0 && exactAmong(found, selector).length !== 1) {
    await search.settle();
    found = (await look()) ?? [];
  }
  const exact = exactAmong(found, selector);
  if (exact.length === 1) return exact[0] as Match;
  if (found.length > 1) {
    throw miss(`${found.length} elements match. Use a narrower selector, or end it with >> nth=N`, found);
  }
  const hidden = await matchesOf(page, selector, false);
  if (!found[0]) throw miss(`nothing visible matches${foreignFramesNote(page)}`, hidden);
  if (exactAmong(hidden, selector).length > 0) throw miss("the exact match is hidden", [...found, ...hidden]);
  if (!showsWords(found[0], selector))
    throw miss("the only match does not show that text as a word or a number of its own", found);
  return found[0];
}
