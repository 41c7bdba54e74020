// The contracts by the name of the tool or service that fulfils each. lib/app/other-features.ts calls them.
import type { BranchState } from "../session/dock.ts";
import type { BrowserInput, BrowserOutput } from "./browser.ts";
import type { CiInput, CiReport, CiWaits } from "./ci.ts";
import type { DevServerInput } from "./dev-server.ts";
import type { CreateGoalInput, GoalControl, GoalOutput, UpdateGoalInput } from "./goal.ts";
import type { SwarmInput, SwarmOutput } from "./review.ts";
import type { TicketInput, TicketOutput, TicketOutputByAction } from "./ticket.ts";

/** `output` is the tool's structured result. `byAction` says more exactly what each action gives. */
export interface Tools {
  swarm: { input: SwarmInput; output: SwarmOutput };
  create_goal: { input: CreateGoalInput; output: GoalOutput };
  update_goal: { input: UpdateGoalInput; output: GoalOutput };
  ci: { input: CiInput; output: CiReport };
  jira: { input: TicketInput; output: TicketOutput; byAction: TicketOutputByAction };
  dev: { input: DevServerInput; output: undefined };
  probe: { input: BrowserInput; output: BrowserOutput };
}

export interface Services {
  "goal-control": GoalControl;
  "ci-wait-results": CiWaits;
  /** This conversation's modes. Their values are those of the settings `permissions.mode` and `sandbox`. */
  "drydock:permissions": BranchState<string>;
  "drydock:sandbox": BranchState<string>;
}

export type ToolName = keyof Tools;

/** `Action` is inferred from the call, and selects the type of its result. */
export type InputOf<Name extends ToolName, Action = unknown> = Tools[Name]["input"] & { action?: Action };

export type OutputOf<Name extends ToolName, Action = unknown> = Tools[Name] extends { byAction: infer ByAction }
  ? ByAction[Action & keyof ByAction]
  : Tools[Name]["output"];

type DeepRequired<T> = T extends object ? { [Key in keyof T]-?: DeepRequired<T[Key]> } : T;

/** Assignability alone would miss an optional field that only one side has, so both are also compared as required. */
type IsSame<A, B> = [A, B, DeepRequired<A>, DeepRequired<B>] extends [B, A, DeepRequired<B>, DeepRequired<A>]
  ? true
  : false;

/**
 * The providing feature writes `TOOL satisfies Fulfils<"name", Input, Output>`, with the types of its two schemas.
 * That compiles only if they have exactly the contract's fields.
 */
export type Fulfils<Name extends ToolName, Input, Output> =
  IsSame<Input, Tools[Name]["input"]> extends false
    ? "The parameters differ from the contract"
    : IsSame<Output, Tools[Name]["output"]> extends false
      ? "The output schema differs from the contract"
      : { name: Name; [other: string]: unknown };
