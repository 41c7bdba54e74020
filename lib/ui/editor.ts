// What features can ask of the editor whose thread this conversation is: `dock.editor`. To pi it is an RPC client.
import type { ElicitationContentValue, ElicitationSchema } from "@agentclientprotocol/sdk";
import type { BranchState } from "../session/dock.ts";
import type { Settings } from "../session/settings/schema.ts";
import type { Facts } from "../work/gate/call.ts";
import type { Choice } from "../work/gate/rule.ts";

/** Marks an editor's `ctx.ui`, for code that has no dock. */
export const IN_EDITOR = Symbol.for("drydock:editor");

/** One call that waits for the user. */
export interface Approval {
  facts: Facts;
  /** The command, path or arguments, with control characters made visible. */
  subject: string;
  reasons: string;
  /** The file before and after, if a rule has worked that out. */
  change?: { before: string; after: string };
  choices: Choice[];
}

export type Filled = Record<string, ElicitationContentValue>;

export interface Editor {
  /** Without forms the user can pick, but not type. */
  readonly hasForms: boolean;
  /** How many dialogs it could not show. Each of them gave what a dismissed one gives. */
  readonly unshown: number;
  /** Aborts at the user's next cancel. Read it anew for each piece of work. */
  readonly cancelled: AbortSignal;
  /** Put here by the permissions feature. */
  mode?: BranchState<Settings["permissions"]["mode"]>;
  approve(approval: Approval, signal: AbortSignal): Promise<Choice | undefined>;
  form(message: string, schema: ElicitationSchema, signal?: AbortSignal): Promise<Filled | undefined>;
}
