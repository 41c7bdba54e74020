// The tools that a lane may be given by name.

import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type JsonSchema, refuseUnknownParameters } from "../../base/schema.ts";
import type { Dock } from "../../session/dock.ts";
import { toolsOf } from "../gate/toolbox.ts";

export const READ_TOOLS = ["read", "grep", "find", "ls"];
export const WRITE_TOOLS = ["edit", "write", "bash"];

/** One of our tools as a lane gets it: declared from the start, since a lane has no `tool_search`. */
export function ownLaneTool(dock: Dock, name: string): ToolDefinition | undefined {
  const tool = toolsOf(dock).own(name);
  if (!tool) return undefined;
  const { exposure, ...declared } = tool.definition;
  return (tool.inLanes ?? (exposure === "deferred" && declared.annotations?.readOnlyHint)) ? declared : undefined;
}

export function laneTools(dock: Dock): string[] {
  const ours = dock.pi.getAllTools().flatMap(({ name }) => (ownLaneTool(dock, name) ? [name] : []));
  return [...READ_TOOLS, ...WRITE_TOOLS, ...ours];
}

/** For a tool that only lanes have. The toolbox does this for the others. */
export function namingUnknownParameters(tool: ToolDefinition): ToolDefinition {
  const prepareArguments = (sent: unknown): unknown => {
    const input = tool.prepareArguments?.(sent) ?? sent;
    refuseUnknownParameters(tool.parameters as JsonSchema, input);
    return input;
  };
  return { ...tool, prepareArguments };
}
