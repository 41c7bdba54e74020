// The gate's dialog as an editor gets it. The editor draws it by itself.
import type { Dock } from "../../session/dock.ts";
import type { Facts } from "./call.ts";
import type { Choice } from "./rule.ts";

/** One call that waits for the user. */
export interface Approval {
  facts: Facts;
  /** The command, path or arguments, with control characters made visible. */
  subject: string;
  /** What will happen, and why the user is asked. */
  reasons: string;
  /** The file before and after, if a rule has worked that out. */
  change?: { before: string; after: string };
  choices: Choice[];
}

export type Approver = (approval: Approval, signal: AbortSignal) => Promise<Choice | undefined>;

export function approverOf(dock: Dock): Approver | undefined {
  return dock.find("approver");
}

export function setApprover(dock: Dock, approver: Approver): void {
  dock.service("approver", () => approver);
}
