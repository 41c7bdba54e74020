import type { Dock } from "../dock.ts";
import { realPath, toolPath } from "../paths.ts";
import type { JsonSchema } from "../schema.ts";
import type { ShellCall } from "../toolbox.ts";

export interface LaneOrigin {
  label: string;
  /** The real path of the only folder that the lane may write in. None: it may change nothing. */
  writeRoot?: string;
}

export interface Call {
  id: string;
  tool: string;
  input: Record<string, unknown>;
  cwd: string;
  lane?: LaneOrigin;
  /** The id of the call whose script made this one. */
  parent?: string;
  /** A Codex lane has already made this change. It is judged afterwards, and has a path but no text. */
  done?: boolean;
  /** With `done`: the lane's calls did pass the gate, so only rules with `rechecks` are asked. */
  again?: boolean;
}

/** What rules need to know of a call, worked out once. Paths are real. */
export interface Facts extends Call {
  reads: string[];
  writes: string[];
  /** The shell command that the call would run. */
  shell?: ShellCall;
  harmless: boolean;
}

const READERS = new Set(["read", "grep", "find", "ls"]);
const WRITERS = new Set(["edit", "write"]);
/** `codemode` is harmless in itself: each call of its script comes through the gate. */
const INERT = new Set(["tool_search", "codemode"]);

export async function factsOf(dock: Dock, call: Call): Promise<Facts> {
  const { tool, input, cwd } = call;
  const path = (): string[] => [realPath(toolPath(String(input.path ?? input.file_path ?? "."), cwd))];
  return {
    ...call,
    reads: READERS.has(tool) ? path() : [],
    writes: WRITERS.has(tool) ? path() : [],
    shell: await shellOf(dock, call),
    harmless: await isHarmless(dock, call),
  };
}

async function shellOf(dock: Dock, { tool, input, cwd, lane }: Call): Promise<ShellCall | undefined> {
  if (tool !== "bash") return dock.tools.own(tool)?.runs?.(input, cwd);
  // Only our bash has this parameter. Believing it of another would have rules look in the wrong folder.
  const schema = lane ? undefined : (dock.tools.own(tool)?.definition.parameters as JsonSchema | undefined);
  const folder = schema?.properties?.working_dir ? String(input.working_dir ?? "").trim() : "";
  return { command: String(input.command), cwd: toolPath(folder || ".", cwd) };
}

async function isHarmless(dock: Dock, { tool, input, cwd, lane }: Call): Promise<boolean> {
  // A lane's file tools and bash are its own, whatever the conversation has under those names.
  if (lane && (READERS.has(tool) || /^submit(_|$)/.test(tool))) return true;
  if (lane && (WRITERS.has(tool) || tool === "bash" || !dock.tools.own(tool))) return false;
  const byAction = dock.tools.own(tool)?.harmless;
  if (byAction) return byAction(input, cwd);
  const info = dock.pi.getAllTools().find(({ name }) => name === tool);
  if (info?.sourceInfo.source === "builtin" && (READERS.has(tool) || INERT.has(tool))) return true;
  const hints = info?.annotations;
  return hints?.readOnlyHint === true || (hints?.destructiveHint === false && hints.openWorldHint === false);
}
