// Lanes on a machine where the sandbox cannot start, such as a container. Someone else's code never runs there.
import type { Dock } from "../../session/dock.ts";
import { backendOf } from "./backend.ts";

/** Why proofs of the user's own change may not run, if they may not. */
export async function whyNoOwnProofs(dock: Dock): Promise<string | undefined> {
  const backend = await backendOf(dock);
  if (!("fix" in backend) || dock.settings.lanes.withoutSandbox) return undefined;
  return `proofs run only in the sandbox, which needs ${backend.what}. ${backend.fix} If pi is confined already, as in a container, set drydock.lanes.withoutSandbox to true in your own settings.`;
}

/** The line for the result of lanes that ran commands, if nothing confined those. */
export async function unconfinedNote(dock: Dock, subject: string): Promise<string | undefined> {
  const backend = await backendOf(dock);
  return "fix" in backend ? `${subject} ran without the sandbox, which needs ${backend.what}.` : undefined;
}
