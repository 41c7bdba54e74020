// The one way by which slash commands and our own code reach the gate. A refusal is thrown: see refusal.ts.

import { randomUUID } from "node:crypto";
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { type ToolCall, validateToolArguments } from "@earendil-works/pi-ai";
import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../session/dock.ts";
import type { Call } from "./call.ts";
import { gateOf } from "./gate.ts";
import { refusedError } from "./refusal.ts";
import type { Outcome, Terms } from "./rule.ts";
import type { OwnTool } from "./toolbox.ts";
import { toolsOf } from "./toolbox.ts";

export interface CallOptions
  extends Partial<Pick<Call, "id" | "cwd" | "lane" | "source" | "typed" | "agreed" | "question">> {
  signal?: AbortSignal;
}

/** The gate's yes to one call. */
export interface Permit<Input> {
  id: string;
  /** The very object that was judged. */
  input: Input;
  terms: Terms[];
  /** What the rules have to say once the call has ended. */
  notesOn(outcome: Outcome): Promise<string[]>;
}

export type CommandInput = { command: string; timeout?: number };

export interface ToolAnswer extends AgentToolResult<unknown> {
  text: string;
  /** What the tool's `outputSchema` describes. `callFeatureTool` in lib/app gives it a type. */
  data?: unknown;
}

/** For a step that no tool takes by itself, and which therefore states its own effects. */
export async function permit<Input extends Call["input"]>(
  dock: Dock,
  call: Pick<Call, "tool" | "done" | "again"> & Required<Pick<Call, "effects">> & { input: Input },
  { signal, id = randomUUID(), cwd = dock.ctx.cwd, ...origin }: CallOptions = {},
): Promise<Permit<Input>> {
  const { tool, input, effects } = call;
  const answer = await gateOf(dock).decide({ ...call, ...origin, id, cwd }, signal);
  if (!answer.allowed) throw refusedError(effects.runs?.command ?? `${tool} ${input.action ?? ""}`, answer);
  return { id, input, terms: gateOf(dock).termsOf(input), notesOn: (outcome) => gateOf(dock).notesOn(input, outcome) };
}

/** For a command that we run, or for work that comes to the same. The user's rules for bash hold for it. */
export function permitCommand(
  dock: Dock,
  input: CommandInput,
  options: CallOptions = {},
): Promise<Permit<CommandInput>> {
  const runs = { command: input.command, cwd: options.cwd ?? dock.ctx.cwd };
  return permit(dock, { tool: "bash", input, effects: { runs } }, options);
}

/** Validates and judges a call of one of our tools, as pi and the gate do the model's. */
export async function permitTool<Input extends object>(
  dock: Dock,
  name: string,
  given: Input,
  options: CallOptions = {},
): Promise<Permit<Input>> {
  const { definition, effects, loadPreparer } = toolNamed(dock, name, options);
  const prepare = (await loadPreparer?.())?.fromCode ?? definition.prepareArguments;
  const prepared = prepare?.(given) ?? given;
  const input = validateToolArguments(definition, { name, arguments: prepared } as ToolCall);
  return permit(dock, { tool: name, input, effects: await effects(input, options.cwd ?? dock.ctx.cwd) }, options);
}

/** Runs one of our tools by name. It also throws if the tool is off, or throws itself. */
export async function callTool(
  dock: Dock,
  name: string,
  given: object,
  options: CallOptions = {},
): Promise<ToolAnswer> {
  const { id, input, notesOn } = await permitTool(dock, name, given, options);
  if (options.typed) typedInputs(dock).add(input);
  const { execute } = toolNamed(dock, name, options).definition;
  const result = await execute(id, input, options.signal, undefined, dock.ctx as ExtensionToolContext);
  const text = result.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
  const notes = await notesOn({ text, isError: result.isError === true });
  return { ...result, text: [text, ...notes].join("\n"), data: result.structuredContent };
}

/** The inputs that `callTool` gave a tool for a call that the user spelt out. */
export function typedInputs(dock: Dock): WeakSet<object> {
  return dock.service("typed-inputs", () => new WeakSet());
}

/** A typed command works also where the model may not have the tool. */
function toolNamed(dock: Dock, name: string, { typed }: CallOptions): OwnTool {
  const tool = typed ? toolsOf(dock).added(name) : toolsOf(dock).own(name);
  if (!tool) throw new Error(`The ${name} tool is off or taken by another package. See /drydock.`);
  return tool;
}
