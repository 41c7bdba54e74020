// How a feature calls a user who has left the screen. lib/app/call-user.ts decides and calls; it loads only then.
import { onUserAtTerminal } from "../host/notification.ts";
import type { Dock } from "../session/dock.ts";

export interface Caller {
  /** Gives the function that takes the call off the terminal's title. */
  call(text: string): () => void;
  /** Calls if the work was long, and nothing that belongs to it is still to come. */
  endWork(text?: string): void;
}

/** The stretch of work that the user may have left alone. lib/app/session.ts makes it. */
export interface Attention {
  /** When the work began, or the user last acted in it. None: there is no work. */
  since?: number;
  /** What to say at its end. */
  outcome?: string;
  /** The user has been called for its end already. */
  called?: boolean;
  /** While one of these holds, a turn's end is not the end of the work. */
  holds: Set<() => boolean>;
  caller(): Promise<Caller>;
}

export function attentionOf(dock: Dock): Attention | undefined {
  return dock.closing.aborted ? undefined : dock.find("attention");
}

/** Calls the user now, for work that cannot go on without them. The end of that work then makes no second call. */
export function callUser(dock: Dock, text: string): void {
  const attention = attentionOf(dock);
  if (!attention) return;
  attention.called = true;
  void dock.hold(attention.caller().then((caller) => caller.call(text)));
}

/** Ends work that is no turn of the model. The user is called if it was long. */
export async function endWork(dock: Dock, text: string): Promise<void> {
  const attention = attentionOf(dock);
  if (!attention?.since) return;
  if (Date.now() - attention.since >= dock.settings.notify.afterSeconds * 1000)
    (await attention.caller()).endWork(text);
  else if (dock.ctx.isIdle() && attention.holds.size === 0 && !dock.find<{ pending: boolean }>("activity")?.pending)
    attention.since = undefined;
}

/** Counts `work` as one piece with the turns in it, for as long as it `holds`. Follow it with `endWork`. */
export async function asOneWork<T>(dock: Dock, work: Promise<T>, holds = (): boolean => true): Promise<T> {
  const attention = attentionOf(dock);
  if (!attention) return work;
  attention.since ??= Date.now();
  attention.holds.add(holds);
  // Whoever has just stopped it with Esc needs no call.
  const restart = (): void => void Object.assign(attention, { since: attention.since && Date.now() });
  const unlisten = dock.ctx.mode === "tui" ? onUserAtTerminal(restart) : undefined;
  return work.finally(() => {
    attention.holds.delete(holds);
    unlisten?.();
  });
}
