import { getAgentDir, loadProjectContextFiles } from "@earendil-works/pi-coding-agent";
import { realPath } from "../../base/paths.ts";
import type { Dock } from "../../session/dock.ts";
import type { ContextFile } from "./types.ts";

/** The AGENTS.md files that hold for the conversation, for lanes that work in its project. */
export function projectContext(dock: Dock): ContextFile[] {
  return loadProjectContextFiles({ cwd: realPath(dock.ctx.cwd), agentDir: getAgentDir() });
}
