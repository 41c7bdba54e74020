// One Enter runs a whole command. pi gives Enter to an open completion list, even to one made for earlier keys.
import type { Dock } from "../session/dock.ts";

export interface Typing {
  /** The names of our commands. */
  names: Set<string>;
  /** The arguments whose last word the open list completes. */
  completes: string;
}

const TAB_OR_ARROW = /^(\t|.[[O][\d;:]*[AB])$/;

/** Closes the list before pi sees Enter, unless it completes the last word or the user has moved in it. */
export function closeListOnEnter({ ctx: { ui }, closing }: Dock, typing: Typing): void {
  let isBrowsed = false;
  const unlisten = ui.onTerminalInput((key) => {
    const text = key === "\r" && !isBrowsed ? ui.getEditorText() : "";
    const [, name = "", args] = text.match(/^\/(\S+) ?([^@\n]*)$/) ?? [];
    // Setting the text is the only way to close the list.
    if (typing.names.has(name) && !(args && args === typing.completes)) ui.setEditorText(text);
    isBrowsed = TAB_OR_ARROW.test(key) || (isBrowsed && !/^\s$/.test(key));
    return undefined;
  });
  closing.addEventListener("abort", unlisten);
}
