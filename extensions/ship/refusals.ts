// What the gate's refusals mean for a journey.
import { messageOf } from "../../lib/base/text.ts";
import { refusalOf } from "../../lib/work/gate/refusal.ts";

const YES_IS_NOT_ENOUGH = "--yes does not give a rule's approval. Resume in pi's terminal, or change the rule.";

/** A stage may skip work that fails. It must not skip past the user's no, or their note would go unheeded. */
export function isRejection(error: unknown): boolean {
  return refusalOf(error)?.kind === "rejected";
}

export function describeStop(error: unknown): string {
  return refusalOf(error)?.kind === "unattended" ? `${messageOf(error)}\n${YES_IS_NOT_ENOUGH}` : messageOf(error);
}
