import type { Dock } from "../../session/dock.ts";
import { sandboxOf } from "../sandbox/state.ts";
import { isTrustedByUser } from "../trust/trusted.ts";
import { configNamesProgram } from "./config-programs.ts";

/** Whether pi itself may fetch and check out here. That needs the user's logins and git's config, which no sandbox gives. */
export async function mayRunGit(dock: Dock, root: string): Promise<boolean> {
  const { mode } = sandboxOf(dock);
  return mode === "off" && (isTrustedByUser(dock) || !(await configNamesProgram(root)));
}
