import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../session/dock.ts";

/**
 * Runs a dialog after all our earlier ones, since pi would stack them. Gives nothing if `signal` fires or the
 * conversation ends first.
 */
export function queueDialog<T>(
  dock: Dock,
  signal: AbortSignal | undefined,
  show: (ui: ExtensionUIContext, signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const queue = dock.service("dialogs", () => ({ last: Promise.resolve() as Promise<unknown> }));
  const cancel = AbortSignal.any(signal ? [signal, dock.closing] : [dock.closing]);
  const shown = queue.last.then(() => (cancel.aborted ? undefined : show(dock.ctx.ui, cancel)));
  queue.last = shown.catch(() => {});
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (cancel.aborted) return giveUp();
    cancel.addEventListener("abort", giveUp);
    shown.then(resolve, reject).finally(() => cancel.removeEventListener("abort", giveUp));
  });
}
