// The effects of pi's own tools.

import { toolPath } from "../../base/paths.ts";
import { existingToolPath } from "../../host/tool-paths.ts";
import type { Effects } from "./call.ts";

type EffectsOf = (input: Record<string, unknown>, cwd: string) => Effects;

/** Other packages' tools of these names may call it `file_path`. */
const pathIn = (input: Record<string, unknown>): string => String(input.path ?? input.file_path ?? ".");
const reading: EffectsOf = (input, cwd) => ({ reads: [existingToolPath(pathIn(input), cwd)], pathParameter: "path" });
const searching: EffectsOf = (input, cwd) => ({ ...reading(input, cwd), recursive: true });

export const PI_TOOLS = {
  read: reading,
  ls: reading,
  grep: searching,
  find: searching,
  edit: (input, cwd) => ({ writes: [existingToolPath(pathIn(input), cwd)], partial: true, pathParameter: "path" }),
  write: (input, cwd) => ({ writes: [toolPath(pathIn(input), cwd)], pathParameter: "path" }),
  bash: ({ command }, cwd) => ({ runs: { command: String(command), cwd } }),
  tool_search: () => ({}),
  // Each call of its script comes through the gate.
  codemode: () => ({}),
} satisfies Record<string, EffectsOf>;

export function piToolEffects(tool: string, input: Record<string, unknown>, cwd: string): Effects | undefined {
  return Object.hasOwn(PI_TOOLS, tool) ? PI_TOOLS[tool as keyof typeof PI_TOOLS](input, cwd) : undefined;
}
