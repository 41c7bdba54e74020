// The queue of dialogs. It is cheap to import: the screens load when the first one opens.
import { loader } from "../base/lazy.ts";
import type { Dock } from "../session/dock.ts";
import type { ShowDialog } from "./open-dialog.ts";

const load = loader<{ "open-dialog": typeof import("./open-dialog.ts") }>(import.meta.url);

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
  show: ShowDialog<T>,
  { asks }: DialogOptions = {},
): Promise<T | undefined> {
  const queue = dock.service<{ last: Promise<unknown> }>("dialogs", () => ({ last: Promise.resolve() }));
  const cancel = AbortSignal.any(signal ? [signal, dock.closing] : [dock.closing]);
  const shown = queue.last.then(async () => {
    const { openDialog } = await load("open-dialog");
    return cancel.aborted ? undefined : openDialog(dock, cancel, show, asks);
  });
  queue.last = shown.catch(() => {});
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (cancel.aborted) return giveUp();
    cancel.addEventListener("abort", giveUp);
    shown.then(resolve, reject).finally(() => cancel.removeEventListener("abort", giveUp));
  });
}
