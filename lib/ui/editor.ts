// What features can ask of the editor whose thread this conversation is. To pi it is an RPC client.
import type { ElicitationContentValue, ElicitationSchema } from "@agentclientprotocol/sdk";
import type { BranchState, Dock } from "../session/dock.ts";
import type { Settings } from "../session/settings/schema.ts";

/** Marks an editor's `ctx.ui`, for code that has no dock. */
export const IN_EDITOR = Symbol.for("drydock:editor");

export type FormValues = Record<string, ElicitationContentValue>;

export interface Editor {
  /** Asks whether to trust the project, in a way that no client answers by itself. A yes is saved. */
  askTrust(question: string): Promise<boolean>;
  /** Without forms the user can pick, but not type. */
  readonly hasForms: boolean;
  /** How many dialogs the editor could not show. Each of them returned the same as a dismissed dialog. */
  readonly unshown: number;
  /** Aborts at the user's next cancel. Read it anew for each piece of work. */
  readonly cancelled: AbortSignal;
  /** Put here by the permissions feature. */
  mode?: BranchState<Settings["permissions"]["mode"]>;
  form(message: string, schema: ElicitationSchema, signal?: AbortSignal): Promise<FormValues | undefined>;
}

/** Returns undefined unless the conversation is a thread of `pi-drydock-acp`. */
export function editorOf(dock: Dock): Editor | undefined {
  return dock.find("editor");
}

/** The editor agent calls this before any feature registers. */
export function setEditor(dock: Dock, editor: Editor): void {
  dock.service("editor", () => editor);
}
