// Tool calls as an editor shows them.
import { relative } from "node:path";
import type { SessionUpdate, ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import { isInside, shortPath, toolPath } from "../lib/base/paths.ts";
import { isRecord } from "../lib/base/schema.ts";
import { fenced, oneLine, stripControls } from "../lib/base/text.ts";
import { diffOf, hunksIn, textAt } from "./diffs.ts";

const KINDS: Record<string, ToolKind> = {
  read: "read",
  ls: "read",
  edit: "edit",
  write: "edit",
  grep: "search",
  find: "search",
  tool_search: "search",
  web_search: "search",
  fetch_url: "fetch",
  bash: "execute",
  dev: "execute",
  codemode: "execute",
};
const FILE_TOOLS = new Set(["read", "ls", "edit", "write", "grep", "find"]);
/** The parameters that say most about a call. */
const TITLE_PARAMETERS = ["action", "pattern", "query", "url", "name", "key"];

export interface Result {
  content?: (TextContent | ImageContent)[];
  details?: unknown;
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

export function describeCall(toolCallId: string, name: string, rawInput: unknown, cwd: string): ToolCall {
  const input = isRecord(rawInput) ? rawInput : {};
  const path = FILE_TOOLS.has(name) ? pathIn(input, cwd) : undefined;
  const shown = path && (isInside(cwd, path) ? relative(cwd, path) : shortPath(path));
  const words = [name, ...TITLE_PARAMETERS.map((key) => input[key]), shown].filter((it) => typeof it === "string");
  const title = oneLine(name === "bash" && typeof input.command === "string" ? input.command : words.join(" "));
  const line = Number.isInteger(input.offset) && Number(input.offset) > 0 ? { line: Number(input.offset) } : {};
  const kind = Object.hasOwn(KINDS, name) ? KINDS[name] : "other";
  return { toolCallId, title, name, kind, rawInput, locations: path ? [{ path, ...line }] : [] };
}

function pathIn({ path, file_path }: Record<string, unknown>, cwd: string): string | undefined {
  const given = path ?? file_path;
  try {
    return typeof given === "string" ? toolPath(given, cwd) : undefined;
  } catch {
    // A broken file URL, which the tool will name.
    return undefined;
  }
}

function outputOf({ content = [] }: Result): ToolCallContent[] {
  return content.flatMap((part): ToolCallContent[] => {
    if (part.type === "image")
      return [{ type: "content", content: { type: "image", data: part.data, mimeType: part.mimeType } }];
    return part.text.trim() ? [textContent(fenced(stripControls(part.text).trimEnd()))] : [];
  });
}

/**
 * The tool calls that have begun and not ended. When history is replayed no file is read, since the files have moved
 * on.
 */
export class ToolCalls {
  readonly #open = new Map<string, { changes?: string; before?: string | null }>();
  readonly #cwd: string;
  readonly #send: (update: SessionUpdate) => void;
  readonly #read: typeof textAt;

  constructor(cwd: string, send: (update: SessionUpdate) => void, { history = false } = {}) {
    this.#cwd = cwd;
    this.#send = send;
    this.#read = history ? () => undefined : textAt;
  }

  has(id: string): boolean {
    return this.#open.has(id);
  }

  start(id: string, name: string, input: unknown): void {
    const call = describeCall(id, name, input, this.#cwd);
    const changes = call.kind === "edit" ? call.locations?.[0]?.path : undefined;
    this.#open.set(id, { changes, before: changes && this.#read(changes) });
    this.#send({ sessionUpdate: "tool_call", ...call, status: "in_progress" });
  }

  /** The user has allowed it. They may have changed the file while they thought about it. */
  resume(toolCallId: string): void {
    const call = this.#open.get(toolCallId);
    if (call?.changes) call.before = this.#read(call.changes);
    this.#send({ sessionUpdate: "tool_call_update", toolCallId, status: "in_progress" });
  }

  progress(toolCallId: string, partial: Result): void {
    const content = outputOf(partial);
    if (content.length > 0 && this.has(toolCallId))
      this.#send({ sessionUpdate: "tool_call_update", toolCallId, content });
  }

  end(toolCallId: string, result: Result, isError: boolean): void {
    const call = this.#open.get(toolCallId);
    if (!call) return;
    this.#open.delete(toolCallId);
    const { changes: path, before } = call;
    let diffs: ToolCallContent[] = [];
    if (path && !isError) {
      const after = this.#read(path);
      const isWhole = before !== undefined && typeof after === "string" && before !== after;
      diffs = isWhole ? [diffOf(path, before, after)] : hunksIn(path, result.details);
      for (const later of this.#open.values()) if (later.changes === path) later.before = after;
    }
    const status = isError ? "failed" : "completed";
    this.#send({ sessionUpdate: "tool_call_update", toolCallId, status, content: [...diffs, ...outputOf(result)] });
  }

  /** Ends the calls that will get no result. */
  abandon(): void {
    for (const id of this.#open.keys()) this.end(id, {}, true);
  }
}
