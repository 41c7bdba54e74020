import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { TSchema } from "typebox";
import type { Dock } from "../../session/dock.ts";
import type { Charge } from "../models/calls.ts";
import type { Spend } from "../models/spend.ts";
import type { Mailbox } from "./mailbox.ts";

export interface ContextFile {
  path: string;
  content: string;
}

export interface AnswerTool {
  /** `submit`, or a name that starts with `submit_`: the gate takes those for harmless. */
  name: string;
  description: string;
  schema: TSchema;
}

export interface LaneSpec<S extends TSchema = TSchema> {
  label: string;
  /** The system prompt. */
  role: string;
  /**
   * Text that opens the first message, and that other lanes of the run get byte for byte. They read it from the
   * provider's cache if their role, tools, folder and context are the same too. It is read when the lane starts.
   */
  shared?: string;
  /** The first message, or with `shared` the rest of it. */
  prompt: string;
  cwd: string;
  /** With `"write"` the lane also gets edit, write and bash, and may change files under `cwd`. */
  access: "read" | "write";
  /** The files in `cwd` are someone else's. The lane can read no others, and takes no rules or settings from them. */
  untrusted?: boolean;
  /** The shape of the answer: any JSON schema. Without one the answer is the lane's final text. */
  schema?: S;
  /**
   * In place of the one `submit` tool, so that lanes with different answers have the same tools. The lane is given
   * `all`, and answers by the one named `own`, whose schema is `schema`.
   */
  answerTools?: { all: AnswerTool[]; own: string };
  /** In place of the tools that `access` gives: names from `laneTools`. The pi engine only. */
  tools?: string[];
  /** In place of pi's read, grep, find and ls, for files that are not on disk. The pi engine only. */
  readTools?: ToolDefinition[];
  /** Overrides the run's engine. */
  engine?: Engine;
  /** The project's AGENTS.md files. */
  context?: ContextFile[];
}

export interface LaneTally {
  label: string;
  spend: Spend;
  ms: number;
  /** The real paths that its file tools wrote. */
  written: string[];
  /** Why it was told to answer before it was done. An answer that it then gave may be incomplete. */
  cutShort?: string;
  /** It used tokens that its engine never reported, so `spend` is too low. */
  unknownSpend?: boolean;
}

export const STOPPED_BY_USER = "stopped by the user";

/** `skipped` lanes never started; `stopped` ones were ended by the user. */
export type LaneFailure = { status: "failed" | "stopped" | "skipped"; cause: string };
export type LaneResult<T> = LaneTally & ({ status: "done"; value: T } | LaneFailure);

/** What a run gives the engine of one lane. */
export interface LaneHost {
  dock: Dock;
  /** The feature that the run belongs to. */
  source: string;
  /** Fires when the lane is stopped, and at the latest when it has ended. */
  signal: AbortSignal;
  /** The run goes on while the user and the conversation work. */
  background: boolean;
  mailbox: Mailbox;
  /** Reports progress, which resets the stall timer. `doing` is shown in the widget. */
  progress(doing?: string): void;
  /** Reports an error that the engine is still retrying. It is shown, but does not reset the stall timer. */
  retrying(what: string): void;
  /** The lane waits for its provider. That is shown, and is neither a stall nor time against its deadline. */
  pause(why: string): void;
  resume(): void;
  /** A response has begun or failed, so lanes that share this one's text need wait no longer. */
  responseBegan(): void;
  /** Ends the lane as failed, by way of `signal`. */
  fail(cause: string): void;
  /** The providers for which the run waits no longer, each with the cause. */
  givenUp: Map<string, string>;
  /** The reason to stop if the run's budget is spent, or else undefined. */
  overBudget(): string | undefined;
  /** The lane is being told to answer before it is done. */
  cutShort(cause: string): void;
  charge(charge: Charge): void;
  /** Tokens were used that will never be reported. */
  markSpendUnknown(): void;
  wrote(path: string): void;
  log(text: string): void;
}

/**
 * Runs before a lane, in its place in the pool and under its deadline. It throws to fail the lane, and may give
 * a spec to run in place of the first.
 */
export type Prepare = (host: LaneHost) => Promise<LaneSpec | undefined>;

export interface Engine {
  /** The model, for reports. */
  name: string;
  /** In tokens. */
  contextWindow: number;
  /** Whether each call of a lane passes the gate before it runs. */
  gated: boolean;
  /** Why its lanes can take no message from the user, if they cannot. Otherwise `run` listens to the mailbox. */
  takesNoMessages?: string;
  /** A key that is equal for lanes that can share one entry of the provider's cache, if one of them goes first. */
  cacheKey?(spec: LaneSpec): string | undefined;
  /** Gives an answer that fits the schema, or throws the cause. Ends soon after `host.signal` fires. */
  run(spec: LaneSpec, host: LaneHost): Promise<unknown>;
}
