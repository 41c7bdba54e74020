import { type Goal, goalOwnerOf } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { attentionOf, callUser } from "../../lib/ui/attention.ts";

/** A goal that cannot go on calls the user at once. One that is complete gives its words to the end of the work. */
export function callAtGoalEnd(dock: Dock, before: Goal | undefined, goal: Goal | null): void {
  if (before?.status !== "active" || goal?.id !== before.id) return;
  const attention = attentionOf(dock);
  if (goal.status === "blocked") callUser(dock, `Goal blocked: ${goal.reason ?? goal.objective}`);
  else if (goal.status === "budgetLimited") callUser(dock, `Goal out of budget: ${goal.objective}`);
  else if (goal.status === "complete" && attention && !goalOwnerOf(dock).owned)
    attention.outcome = `Goal complete: ${goal.objective}`;
}
