import { onUserAtTerminal } from "../host/notification.ts";
import type { Dock } from "../session/dock.ts";
import { attentionOf } from "./attention.ts";
import { type DialogUI, dialogUI } from "./question.ts";
import { TypingGuard } from "./typing.ts";

interface Queue {
  last: Promise<unknown>;
  /** Of the dialog on screen, if pi knows one. */
  title?: string;
  typing: TypingGuard;
}

export interface DialogOptions {
  /** What a user who is away is told, in place of the title. `false` is for a spinner or a viewer, which asks nothing. */
  asks?: string | false;
}

/**
 * Runs a dialog after all our earlier ones, since pi would stack them. Gives nothing if `signal` fires or the
 * conversation ends first.
 */
export function queueDialog<T>(
  dock: Dock,
  signal: AbortSignal | undefined,
  show: (ui: DialogUI, signal: AbortSignal) => Promise<T>,
  { asks }: DialogOptions = {},
): Promise<T | undefined> {
  const queue = queueOf(dock);
  const cancel = AbortSignal.any(signal ? [signal, dock.closing] : [dock.closing]);
  const open = async (): Promise<T> => {
    queue.title = undefined;
    // Only the first line is told: the rest may hold a command that was cut in the middle of a secret.
    const end = asks === false ? undefined : callWhenLeft(dock, cancel, () => asks ?? queue.title?.split("\n")[0]);
    try {
      const onTitle = (title: string): void => void Object.assign(queue, { title });
      return await show(dialogUI(dock.ctx.ui, dock.ctx.mode === "tui", onTitle), cancel);
    } finally {
      end?.();
    }
  };
  const shown = queue.last.then(() => {
    if (cancel.aborted) return undefined;
    return dock.ctx.mode === "tui" && asks !== false ? queue.typing.open(dock.ctx.ui, cancel, open) : open();
  });
  queue.last = shown.catch(() => {});
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (cancel.aborted) return giveUp();
    cancel.addEventListener("abort", giveUp);
    shown.then(resolve, reject).finally(() => cancel.removeEventListener("abort", giveUp));
  });
}

function queueOf(dock: Dock): Queue {
  return dock.service("dialogs", () => {
    const queue: Queue = { last: Promise.resolve(), typing: new TypingGuard() };
    if (!dock.closing.aborted)
      dock.pi.on("ui_prompt_start", ({ title = queue.title }) => void Object.assign(queue, { title }));
    return queue;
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
