// What will hold a command back, for the user who is asked about it.
import type { Dock } from "../../session/dock.ts";
import { backendOf } from "../sandbox/backend.ts";
import { type Plan, planFor } from "../sandbox/plan.ts";
import type { Facts } from "./call.ts";
import { toolsOf } from "./toolbox.ts";

const UNCONFINED = "No sandbox limits it.";

/** A sentence, or nothing where the gate cannot know. */
export async function commandLimits(dock: Dock, { tool, lane, effects }: Facts): Promise<string | undefined> {
  const plan = await planFor(dock, lane?.writeRoot);
  if (!plan || "fix" in (await backendOf(dock))) return UNCONFINED;
  // Our own code also asks in a command's name for work that it does outside the sandbox, such as a post on GitHub.
  if (effects && !lane) return undefined;
  return lane || toolsOf(dock).own(tool) ? limitsOf(plan) : UNCONFINED;
}

function limitsOf({ mode, isLane }: Plan): string {
  const places = mode === "read-only" ? "" : `${isLane ? "that copy" : "the project"} and `;
  return `The sandbox lets it write only in ${places}temporary folders${mode === "strict" ? ", with no network" : ""}.`;
}
