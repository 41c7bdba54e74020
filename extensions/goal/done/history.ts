// The part of the conversation that belongs to a goal, and what its attempts to complete have noted there.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Goal, isGoalEntry } from "../../../lib/domain/goal.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";

const ENTRY = "drydock:goal-attempt";

export interface Attempt {
  /** The keys of the concerns that were put to the model. */
  raised?: string[];
  check?: { command: string; result: "passed" | "failed" | "did not finish" };
}

export function entriesOf(dock: Dock, { id }: Goal): SessionEntry[] {
  const branch = dock.ctx.sessionManager.getBranch();
  const start = branch.findIndex((entry) => isGoalEntry(entry) && entry.data?.value?.id === id);
  return start < 0 ? [] : branch.slice(start);
}

export function noteAttempt(dock: Dock, attempt: Attempt): void {
  if (!dock.closing.aborted) dock.pi.appendEntry(ENTRY, { version: 1, ...secretGuard(dock).maskAll(attempt) });
}

export function attemptIn(entry: SessionEntry | undefined): Attempt | undefined {
  return entry?.type === "custom" && entry.customType === ENTRY ? (entry.data as Attempt) : undefined;
}

/** The model's calls of one tool. `at` is the place of the message that made the call. */
export function callsIn(
  entries: SessionEntry[],
  tool: string,
): { id: string; input: Record<string, unknown>; at: number }[] {
  return entries.flatMap((entry, at) =>
    entry.type === "message" && entry.message.role === "assistant"
      ? entry.message.content.flatMap((part) =>
          part.type === "toolCall" && part.name === tool ? [{ id: part.id, input: part.arguments, at }] : [],
        )
      : [],
  );
}
