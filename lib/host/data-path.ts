import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";

/** A path under DATA: `~/.pi`, or pi's agent folder when the user has moved that. */
export function dataPath(...parts: string[]): string {
  const home = join(homedir(), CONFIG_DIR_NAME);
  const agentDir = resolve(getAgentDir());
  return join(agentDir === join(home, "agent") ? home : agentDir, ...parts);
}
