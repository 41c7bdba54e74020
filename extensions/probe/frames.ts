import type { Frame, Page } from "playwright-core";

/** The app may be in a frame, as in Storybook. Other sites' frames are widgets and adverts. */
export function ownFrames(page: Page): Frame[] {
  const origin = URL.parse(page.url())?.origin;
  const isOwn = (frame: Frame): boolean => {
    const parent = frame.parentFrame();
    if (!parent) return true;
    // A frame with no address is a lazy one that has not loaded, and would never answer.
    return /^(about|data):/.test(frame.url()) ? isOwn(parent) : URL.parse(frame.url())?.origin === origin;
  };
  return page.frames().filter(isOwn);
}

/** The outline shows what is in those frames, so a failure has to say why it was not found. */
export function foreignFramesNote(page: Page): string {
  const own = ownFrames(page);
  const hasForeign = page.frames().some((frame) => frame.url().startsWith("http") && !own.includes(frame));
  return hasForeign ? " (frames of other origins are not searched)" : "";
}
