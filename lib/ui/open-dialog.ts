// Opens the dialog whose turn has come: it waits for a user who is typing, and calls one who is away.
import { onUserAtTerminal } from "../host/notification.ts";
import type { Dock } from "../session/dock.ts";
import { attentionOf } from "./attention.ts";
import { type DialogUI, dialogUI } from "./question.ts";
import { TypingGuard } from "./typing.ts";

export type ShowDialog<T> = (ui: DialogUI, signal: AbortSignal) => Promise<T>;

interface Shown {
  /** Of the dialog on screen, if pi knows one. */
  title?: string;
  typing: TypingGuard;
}

export function openDialog<T>(
  dock: Dock,
  cancel: AbortSignal,
  show: ShowDialog<T>,
  asks: string | false | undefined,
): Promise<T | undefined> {
  const shown = shownOf(dock);
  const terminal = dock.ctx.mode === "tui";
  const open = async (): Promise<T> => {
    shown.title = undefined;
    // Only the first line is told: the rest may hold a command that was cut in the middle of a secret.
    const end = asks === false ? undefined : callWhenLeft(dock, cancel, () => asks ?? shown.title?.split("\n")[0]);
    try {
      const onTitle = (title: string): void => void Object.assign(shown, { title });
      return await show(dialogUI(dock.ctx.ui, terminal, onTitle), cancel);
    } finally {
      end?.();
    }
  };
  return terminal && asks !== false ? shown.typing.open(dock.ctx.ui, cancel, open) : open();
}

function shownOf(dock: Dock): Shown {
  return dock.service("shown-dialog", () => {
    const shown: Shown = { typing: new TypingGuard() };
    dock.pi.on("ui_prompt_start", ({ title = shown.title }) => void Object.assign(shown, { title }));
    return shown;
  });
}

/** Calls the user once, when a dialog has waited with no sign of them. Gives the function for the dialog's end. */
function callWhenLeft(dock: Dock, cancel: AbortSignal, question: () => string | undefined): (() => void) | undefined {
  const attention = attentionOf(dock);
  if (!attention || !dock.settings.notify.enabled || !dock.ctx.hasUI) return undefined;
  let isOpen = true;
  let withdraw: (() => void) | undefined;
  const timer = setTimeout(async () => {
    unlisten?.();
    const caller = await attention.caller();
    if (isOpen) withdraw = caller.call(`Waiting for you: ${question() || "a question"}`);
  }, dock.settings.notify.afterSeconds * 1000).unref();
  const unlisten = dock.ctx.mode === "tui" ? onUserAtTerminal(() => timer.refresh()) : undefined;
  const end = (): void => {
    isOpen = false;
    clearTimeout(timer);
    unlisten?.();
    withdraw?.();
    cancel.removeEventListener("abort", end);
    if (!cancel.aborted) Object.assign(attention, { since: attention.since && Date.now(), called: false });
  };
  cancel.addEventListener("abort", end);
  return end;
}
