import type { Dock } from "../lib/session/dock.ts";
import { activityOf } from "../lib/work/activity/activity.ts";

const EVERY_MS = 1000;

/** Prints the run's stage when it has changed, until the function that it gives is called. */
export function showProgress(dock: Dock): () => void {
  let shown: string | undefined;
  const timer = setInterval(() => {
    const detail = activityOf(dock)
      .list()
      .find(({ kind }) => kind === "run")?.detail;
    if (detail && detail !== shown) console.error(detail);
    shown = detail;
  }, EVERY_MS);
  return () => clearInterval(timer);
}
