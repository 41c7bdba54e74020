import { onlyReads } from "../../lib/base/shell/reads.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { nearLimit, overLimit } from "./results.ts";

const WARN_FROM = 0.75;

/** Counts a read-only command against this run's limit. Gives a warning near it, and throws beyond it. */
export function countExploration(dock: Dock, command: string): string | undefined {
  const run = dock.service("bash-exploration", () => {
    const counter = { used: 0 };
    dock.pi.on("agent_settled", () => {
      counter.used = 0;
    });
    return counter;
  });
  const limit = dock.settings.bash.explorationLimit;
  if (!onlyReads(command)) return undefined;
  if (++run.used > limit) throw new Error(overLimit(limit));
  return run.used >= limit * WARN_FROM ? nearLimit(run.used, limit) : undefined;
}
