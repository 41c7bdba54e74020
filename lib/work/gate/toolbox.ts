import { type ExtensionAPI, parseArgs, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Static, TSchema } from "typebox";
import { loader } from "../../base/lazy.ts";
import type { Dock } from "../../session/dock.ts";
import type { Preparer } from "./arguments.ts";
import type { Effects } from "./call.ts";

const load = loader<{ arguments: typeof import("./arguments.ts") }>(import.meta.url);

export interface ToolTraits<Input> {
  /** What a call with this input will do. The gate judges by nothing else. If it throws, the call is refused. */
  effects: (input: Input, cwd: string) => Effects | Promise<Effects>;
  /** For a deferred tool: when the model should reach for it. One line of the prompt, shared by tools with the same text. */
  when?: string;
  /** Whether a lane may ask for it by name. Default: if it is deferred and read-only. */
  inLanes?: boolean;
  /** Its result skips the guard for secrets: in the conversation, as those of pi's own tools do, or also in lanes. */
  unmasked?: true | "also in lanes";
}

export interface ToolSpec<P extends TSchema, D>
  extends Omit<ToolDefinition<P, D>, "label" | "prepareArguments">,
    ToolTraits<Static<P>> {
  /** Loads what folds aliases into the declared shape. That must refuse whatever it would drop. */
  loadFolding?: () => Promise<(given: unknown) => Static<P>>;
}

type Execute = ToolDefinition["execute"];

export interface OwnTool extends ToolTraits<Record<string, unknown>> {
  definition: ToolDefinition;
  /** Missing for a tool of pi's. */
  loadPreparer?: () => Promise<Preparer>;
  register(): void;
}

const SEARCH = "tool_search";
const SECTION_LEAD = `Load these tools with ${SEARCH} when you need them:`;

/** Registers our tools, keeps the deferred ones out of requests until needed, and tells the model that they exist. */
export class Toolbox {
  /** The gate's last look at a call. It throws to refuse. */
  beforeRun: (input: object, signal?: AbortSignal) => Promise<void> = async () => {};
  /** Makes a tool's result pass the guard for secrets. */
  masking: (execute: Execute) => Execute = (execute) => execute;
  readonly #dock: Dock;
  readonly #tools = new Map<string, OwnTool>();
  #section = "";
  #sequential = false;

  constructor(dock: Dock) {
    this.#dock = dock;
    this.watch(dock.pi);
    dock.pi.on("before_agent_start", (event) => {
      if (this.#section) event.systemPromptOptions.sections.more_tools = this.#section;
    });
  }

  /** For the conversation, or a lane. pi prepares a call's arguments without waiting, so the code for that loads just before. */
  watch(pi: ExtensionAPI): void {
    pi.on("tool_execution_start", async ({ toolName }) => void (await this.#tools.get(toolName)?.loadPreparer?.()));
  }

  /** Registration waits for `session_start`: two factories that register one name would stop pi. */
  add<P extends TSchema, D>(pi: ExtensionAPI, spec: ToolSpec<P, D>): void {
    const { effects, when, inLanes, unmasked, loadFolding, ...given } = spec;
    let preparer: Preparer | undefined;
    const prepareArguments = (sent: unknown): unknown => {
      if (!preparer) throw new Error(`${given.name} could not be loaded. Try /reload.`);
      return preparer.fromModel(sent);
    };
    const definition = { label: given.name, ...given, prepareArguments } as unknown as ToolDefinition;
    if (!unmasked) definition.execute = this.masking(definition.execute);
    const tool = this.#enrol(pi, definition, { effects, when, inLanes, unmasked } as ToolTraits<unknown>);
    tool.loadPreparer = async () => (preparer ??= await (await load("arguments")).preparerFor(definition, loadFolding));
    pi.on("session_start", tool.register);
    // `/resume`, `/fork` and `/reload` draw the conversation before that.
    pi.registerToolRenderer((name, next) => {
      if (name !== definition.name || !tool.definition.renderCall) return next();
      const live = pi.getAllTools().find((info) => info.name === name);
      return !live || live.sourceInfo.source === "builtin" ? tool.definition : next();
    });
  }

  /** Has pi run our changing tools one by one, or as they like. `adopted` are pi's own tools, which become ours. */
  setSequential(on: boolean, adopted: Omit<OwnTool, "register">[]): void {
    this.#sequential = on;
    for (const { definition, ...traits } of adopted) this.#enrol(this.#dock.pi, definition, traits).register();
    for (const name of this.#tools.keys()) this.own(name)?.register();
  }

  #enrol(pi: ExtensionAPI, definition: ToolDefinition, traits: ToolTraits<Record<string, unknown>>): OwnTool {
    const execute: Execute = async (id, input, signal, ...rest) => {
      await this.beforeRun(input as object, signal);
      return definition.execute(id, input, signal, ...rest);
    };
    const directCallError: ToolDefinition["directCallError"] = (name, { declared }) =>
      this.#section && this.own(name)?.when && !declared.some((it) => it.name === name)
        ? `Load ${name} with ${SEARCH}, then call it again.`
        : undefined;
    const register = (): void => {
      const sequential = this.#sequential && !definition.annotations?.readOnlyHint;
      pi.registerTool({ ...definition, execute, directCallError, ...(sequential && { executionMode: "sequential" }) });
    };
    const tool = { ...traits, definition, register };
    this.#tools.set(definition.name, tool);
    return tool;
  }

  /** Our tool of that name, whether or not the model gets it. */
  added(name: string): OwnTool | undefined {
    return this.#tools.get(name);
  }

  /** Our tool of that name, unless another package's is the one that runs or the user left it out. */
  own(name: string): OwnTool | undefined {
    const tool = this.#tools.get(name);
    const live = tool && this.#dock.pi.getAllTools().find((info) => info.name === name);
    return live && live.parameters === tool.definition.parameters ? tool : undefined;
  }

  /** Declares tools to the model from its next request on. Removing one would cost the prompt cache. */
  declare(...names: string[]): void {
    const active = this.#dock.pi.getActiveTools();
    if (names.some((name) => !active.includes(name))) this.#dock.pi.setActiveTools([...new Set([...active, ...names])]);
  }

  /** Decides, once all extensions have registered, which deferred tools are declared and which are only listed. */
  settle(): void {
    const { pi, settings } = this.#dock;
    // pi drops `+name` for a deferred tool that is registered as late as ours are.
    const selection = [...(pi.getSettings().defaultTools ?? []), ...(parseArgs(process.argv.slice(2)).tools ?? [])];
    const choice = (name: string): string | undefined => selection.findLast((it) => it.replace(/^[+-]/, "") === name);
    const removed = (name: string): boolean => choice(name) === `-${name}`;
    const deferred = [...this.#tools].filter(([name, tool]) => tool.when && !removed(name) && this.own(name));
    const searchable =
      settings.tools !== "eager" && !removed(SEARCH) && pi.getAllTools().some((t) => t.name === SEARCH);
    const listed = deferred.filter(([name]) => searchable && !choice(name));
    this.declare(...deferred.filter((tool) => !listed.includes(tool)).map(([name]) => name));
    if (listed.length === 0) return;
    this.declare(SEARCH);
    const groups = [...Map.groupBy(listed, ([, tool]) => tool.when)];
    const lines = groups.map(([when, tools]) => `- ${tools.map(([name]) => name).join(", ")}: ${when}`);
    this.#section = [SECTION_LEAD, ...lines].join("\n");
  }

  /** A sentence for each of our tools that another package's tool of the same name displaced. */
  lostNames(): string[] {
    return this.#dock.pi
      .getAllTools()
      .filter(({ name }) => this.#tools.has(name) && !this.own(name))
      .map(
        ({ name, sourceInfo }) => `The tool ${name} is taken by ${sourceInfo.path}. Turn one off with \`pi config\`.`,
      );
  }
}

export function toolsOf(dock: Dock): Toolbox {
  return dock.service("tools", () => new Toolbox(dock));
}
