// The steps of a review before its lanes, such as a fetch, which can take minutes too.
import type { Dock } from "../../../lib/session/dock.ts";
import { activityOf } from "../../../lib/work/activity/activity.ts";
import { SOURCE } from "../runs.ts";
import { endStarting } from "../starting.ts";

/** Lists the step while it runs. `signal` is the tool call's, and a step without one is stopped by Esc. */
export async function stoppable<T>(
  dock: Dock,
  detail: string,
  signal: AbortSignal | undefined,
  step: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stopper = new AbortController();
  const stop = (): void => stopper.abort(new Error("The review was stopped before it began."));
  const activity = activityOf(dock);
  const item = activity.add({
    kind: "run",
    source: SOURCE,
    title: "swarm review",
    detail,
    stopOnEscape: !signal,
    stop,
  });
  endStarting(dock);
  try {
    const stopped = AbortSignal.any([stopper.signal, dock.closing, ...(signal ? [signal] : [])]);
    // A step may word a stop as a failure of its own, or do without what it was waiting for.
    return await step(stopped).finally(() => stopper.signal.throwIfAborted());
  } finally {
    activity.remove(item);
  }
}
