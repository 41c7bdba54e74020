// A dialog takes the keys the moment that it opens. An Enter that was meant for a message must not answer it.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { isKeyRelease, matchesKey } from "@earendil-works/pi-tui";
import { editorHasKeys, screenOf } from "../host/terminal.ts";

/** How long the keys must rest before the dialog opens. */
const REST_MS = 1500;
/** How long they must rest again before it takes one. The user needs that long to notice it. */
const NOTICE_MS = 800;
/** For this long after an answer, a user who has left their draft alone expects the next question. */
const SERIES_MS = 5000;

export class TypingGuard {
  #lastAnswer = { draft: "", at: 0 };

  /** Opens a terminal's dialog: at once, unless the prompt holds a draft or another screen has the keys. */
  async open<T>(ui: ExtensionUIContext, signal: AbortSignal, show: () => Promise<T>): Promise<T | undefined> {
    const [screen, draft] = [screenOf(ui), ui.getEditorText()];
    const inSeries = draft === this.#lastAnswer.draft && Date.now() - this.#lastAnswer.at < SERIES_MS;
    const isWriting = draft.trim() !== "" && !inSeries;
    const mayBeTyping = isWriting || (screen !== undefined && !editorHasKeys(screen));
    const hasTyped = mayBeTyping && (await keysRest(ui, signal));
    if (signal.aborted) return undefined;
    const unlisten = isWriting || hasTyped ? dropKeysUntilNoticed(ui) : undefined;
    try {
      return await show();
    } finally {
      unlisten?.();
      if (!signal.aborted) this.#lastAnswer = { draft: ui.getEditorText(), at: Date.now() };
    }
  }
}

/** Gives whether a key was pressed meanwhile. */
async function keysRest(ui: ExtensionUIContext, signal: AbortSignal): Promise<boolean> {
  let [end, hasTyped] = [Date.now() + REST_MS, false];
  const unlisten = ui.onTerminalInput((key) => {
    if (!isKeyRelease(key)) [end, hasTyped] = [Date.now() + REST_MS, true];
    return undefined;
  });
  while (!signal.aborted && Date.now() < end) await sleep(end - Date.now(), undefined, { signal }).catch(() => {});
  unlisten();
  return hasTyped;
}

/** Enter does not prolong it, or somebody who keeps pressing that would never get through. */
function dropKeysUntilNoticed(ui: ExtensionUIContext): () => void {
  let end = Date.now() + NOTICE_MS;
  return ui.onTerminalInput((key) => {
    if (Date.now() >= end) return undefined;
    if (!isKeyRelease(key) && !matchesKey(key, "enter")) end = Date.now() + NOTICE_MS;
    return { consume: true };
  });
}
