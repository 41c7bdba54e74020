// What other features may expect of goals: the tools that set one, and the service that steers it.
import type { Goal, Step } from "../domain/goal.ts";

export type CreateGoalInput = {
  objective: string;
  token_budget?: number;
  check?: string;
};

export type UpdateGoalInput = {
  status?: "complete" | "blocked";
  reason?: string;
  steps?: Step[];
};

export type GoalOutput = {
  goal: Omit<Goal, "wrappingUp"> | null;
};

/** Does for a feature's own goal what `/goal` does for the user. It is provided once the conversation has a goal. */
export interface GoalControl {
  /** Does nothing unless the goal is active. */
  pause(): void;
  /** Starts the agent on the goal. Does nothing if the goal is complete or has spent its budget. */
  resume(): void;
  clear(): void;
  /**
   * The tests that the agent removed or skipped, and its changes to what the check runs, as lines of Markdown. It covers
   * the branch from this many entries on, or from the goal's start.
   */
  concerns(from?: number): string[];
}
