// Adds the receipt to the conversation once a goal has ended and the agent has stopped, so that it covers all of the run.
import { contentText } from "@earendil-works/pi-ai";
import { GOAL_CHANNEL, type Goal, goalOwnerOf, isGoalEntry } from "../../../lib/domain/goal.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { printOut, say, showError } from "../../../lib/ui/presenter.ts";
import { activityOf } from "../../../lib/work/activity/activity.ts";
import { receiptOf } from "./receipt.ts";

export const RECEIPT = "goal-receipt";

export function deliverReceipts(dock: Dock): void {
  let last: Goal | null = null;
  let due: Goal | undefined;
  const deliver = async (): Promise<void> => {
    const goal = due;
    due = undefined;
    if (!goal || dock.closing.aborted) return;
    const text = receiptOf(dock, goal);
    await Promise.all([printLastAnswer(dock), activityOf(dock).deliver({ type: RECEIPT, text })]);
  };
  const tryDeliver = (): Promise<void> => dock.hold(deliver().catch((error) => showError(dock, error)));
  const deliverIfStopped = (): Promise<void> | undefined =>
    due && !due.wrappingUp && dock.ctx.isIdle() ? tryDeliver() : undefined;
  dock.pi.events.on(GOAL_CHANNEL, (data) => {
    const goal = data as Goal | null;
    // The model may set its next goal in the same run.
    if (due && due.id !== goal?.id) void tryDeliver();
    const hasEnded = goal && goal.status !== "active" && goal.status !== "paused";
    // A goal is also announced when its branch is opened, and then nothing has been written.
    const isNew = goal?.id === last?.id && goal?.status !== last?.status && wasJustWritten(dock);
    // The feature that owns a goal reports on it.
    due = hasEnded && (due || isNew) && !goalOwnerOf(dock).owned ? goal : undefined;
    last = goal;
    void deliverIfStopped();
  });
  dock.pi.on("agent_settled", deliverIfStopped);
}

function wasJustWritten({ ctx }: Dock): boolean {
  const leaf = ctx.sessionManager.getLeafEntry();
  return leaf !== undefined && isGoalEntry(leaf) && leaf === ctx.sessionManager.getEntries().at(-1);
}

/** Print mode shows the model's answer only if it is the last message, and the receipt is about to follow it. */
async function printLastAnswer({ ctx }: Dock): Promise<void> {
  if (ctx.mode !== "print" || !ctx.isIdle()) return;
  // The results of work that was stopped may lie between the two.
  const entry = ctx.sessionManager
    .getBranch()
    .findLast((it) => it.type === "message" || (it.type === "custom_message" && it.customType === RECEIPT));
  if (entry?.type !== "message" || entry.message.role !== "assistant") return;
  const { content, stopReason, errorMessage } = entry.message;
  if (stopReason === "error") return say(ctx, errorMessage ?? "The model failed.", "error");
  if (contentText(content)) await printOut(`${contentText(content)}\n`);
}
