import type { BranchState } from "../../lib/session/dock.ts";
import type { Settings } from "../../lib/session/settings/schema.ts";

export type Mode = Settings["permissions"]["mode"];

/** What the feature keeps while nothing else of it is loaded. */
export interface Permissions {
  mode: BranchState<Mode>;
  /** Patterns that the user allowed for this conversation. */
  approvals: BranchState<string[]>;
  /** Prompts that were typed and are not yet noted in the conversation. */
  prompts: string[];
  /** Why the session started, until its first mode is settled. */
  opening?: string;
  /** Whether anything but the defaults has been asked for. */
  inUse?: boolean;
}
