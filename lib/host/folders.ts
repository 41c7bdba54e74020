// Where pi keeps things, as far as it exports no function that tells.
import { join, resolve } from "node:path";
import { getAgentDir, type SettingsManager } from "@earendil-works/pi-coding-agent";

/** The kinds of resource. Each is a key in the settings, and a folder in `.pi` or in a package. */
export const RESOURCE_KINDS = ["extensions", "skills", "prompts", "themes"];

/** What pi loads from a project's `.pi` only if the project is trusted. */
export const TRUST_GATED_NAMES = ["settings.json", "mcp.json", "SYSTEM.md", "APPEND_SYSTEM.md", ...RESOURCE_KINDS];

/** The user's own skills, and the packages that `pi install` fetched. */
export function installedResourceDirs(): string[] {
  return ["skills", "git", "npm"].map((name) => join(getAgentDir(), name));
}

/** The session folder that the user chose, as they spelled it. */
export function chosenSessionDir(settings: SettingsManager): string | undefined {
  return process.env.PI_CODING_AGENT_SESSION_DIR || settings.getSessionDir();
}

/** It holds one session folder for each project. */
export function defaultSessionRoot(): string {
  return resolve(getAgentDir(), "sessions");
}

/** Unlike pi's `SessionManager`, this does not create the folder. */
export function defaultSessionDir(cwd: string): string {
  const name = resolve(cwd)
    .replace(/^[/\\]/, "")
    .replace(/[/\\:]/g, "-");
  return join(defaultSessionRoot(), `--${name}--`);
}
