// What stands between the model's "complete" and the check, and the record of the check's result.
import { asData, messageOf } from "../../../lib/base/text.ts";
import type { Goal } from "../../../lib/domain/goal.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { CHECK_FAILED } from "../prompt.ts";
import { concernsOf } from "./concerns.ts";
import { attemptIn, entriesOf, noteAttempt } from "./history.ts";
import { CONCERNS, OPEN_STEPS } from "./prompt.ts";

const MAX_LINES = 30;
const STEPS_KEY = "steps";

/** Throws what the model has not yet been told: that steps are open, and each concern. */
export function pushBackOnce(dock: Dock, goal: Goal): void {
  const entries = entriesOf(dock, goal);
  // What was raised since the model's last message has not reached it yet.
  const answered = entries.findLastIndex((it) => it.type === "message" && it.message.role === "assistant");
  const told = new Set(entries.slice(0, answered + 1).flatMap((entry) => attemptIn(entry)?.raised ?? []));
  const open = told.has(STEPS_KEY) ? [] : goal.steps.filter(({ done }) => !done).map(({ text }) => text);
  const concerns = concernsOf(dock, goal).filter(({ keys }) => keys.some((key) => !told.has(key)));
  if (open.length + concerns.length === 0) return;
  noteAttempt(dock, { raised: [...(open.length > 0 ? [STEPS_KEY] : []), ...concerns.flatMap(({ keys }) => keys)] });
  const part = (lead: string, lines: string[]): string[] => {
    const rest = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
    return lines.length > 0 ? [lead, asData("findings", [...lines.slice(0, MAX_LINES), ...rest].join("\n"))] : [];
  };
  const texts = concerns.map(({ text }) => text);
  throw new Error([...part(OPEN_STEPS, open), ...part(CONCERNS, texts)].join("\n"));
}

/** Runs the check, and notes its result for the receipt. */
export async function noteCheck(dock: Dock, command: string, run: () => Promise<void>): Promise<void> {
  try {
    await run();
  } catch (error) {
    const result = messageOf(error).startsWith(CHECK_FAILED) ? "failed" : "did not finish";
    noteAttempt(dock, { check: { command, result } });
    throw error;
  }
  noteAttempt(dock, { check: { command, result: "passed" } });
}
