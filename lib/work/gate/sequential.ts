import {
  createBashToolDefinition,
  createEditToolDefinition,
  createWriteToolDefinition,
  type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { toolPath } from "../../base/paths.ts";
import { onWindows } from "../../host/windows.ts";
import type { Dock } from "../../session/dock.ts";
import { supervisedBash } from "../process/bash.ts";
import { PI_TOOLS } from "./pi-tools.ts";
import { toolsOf } from "./toolbox.ts";

/**
 * pi judges all calls of a message before it runs any, unless one of their tools is sequential. Only a tool that we
 * registered can be made so; pi's changing tools are therefore registered again, unchanged, as ours.
 */
export function runSequentially(dock: Dock, on: boolean): void {
  const { cwd } = dock.ctx;
  const builtin = dock.pi
    .getAllTools()
    .flatMap(({ name, sourceInfo }) => (sourceInfo.source === "builtin" ? name : []));
  const pis = [
    { definition: createWriteToolDefinition(cwd), effects: PI_TOOLS.write },
    { definition: createEditToolDefinition(cwd), effects: PI_TOOLS.edit },
    { definition: onWindows() ? pisBash(dock, cwd) : supervisedBash(dock, cwd), effects: PI_TOOLS.bash },
  ];
  const adopted = pis
    .map(({ definition, effects }) => ({ definition: definition as unknown as ToolDefinition, effects }))
    .filter(({ definition }) => builtin.includes(definition.name));
  toolsOf(dock).setSequential(on, adopted);
}

function pisBash(dock: Dock, cwd: string): ReturnType<typeof createBashToolDefinition> {
  const { shellPath, shellCommandPrefix: commandPrefix } = dock.pi.getSettings();
  return createBashToolDefinition(cwd, { shellPath: shellPath && toolPath(shellPath, cwd), commandPrefix });
}
