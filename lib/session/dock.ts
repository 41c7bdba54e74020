import { existsSync } from "node:fs";
import type {
  CustomEntry,
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
  SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { DOCK_CHANNEL, lazy } from "../app/feature.ts";
import { dataPath } from "../base/paths.ts";
import { takeOldPiWarning } from "../host/version.ts";
import type { Editor } from "../ui/editor.ts";
import type { Item } from "../work/activity/activity.ts";
import { Gate } from "../work/gate/gate.ts";
import { Toolbox } from "../work/gate/toolbox.ts";
import type { SandboxState } from "../work/sandbox/policy.ts";
import { liveSandboxes } from "../work/sandbox/sessions.ts";
import { loadSettings } from "./settings/load.ts";
import { defaultSettings, type Settings } from "./settings/schema.ts";

/** Something a feature lacks on this machine, and how the user gets it. */
export interface Need {
  what: string;
  fix: string;
}

export interface Feature {
  name: string;
  summary: string;
  /** It guards something, so the gate closes if it fails to start. */
  guards?: boolean;
  /** Asked by `/drydock` only, so it may be slow. */
  needs?: (dock: Dock) => Promise<Need[]>;
  /** What it has running outside this conversation's activity list. Asked by `/ps` only. */
  elsewhere?: (dock: Dock) => Promise<Item[]>;
}

export interface BranchState<T> {
  readonly value: T;
  /** Writes an entry only on a real change. */
  set(value: T): Promise<void>;
}

/** What all features of one session share. The first entry to load makes it; the others get it over `pi.events`. */
export class Dock {
  readonly pi: ExtensionAPI;
  readonly tools: Toolbox;
  readonly gate: Gate;
  readonly features = new Map<string, Feature>();
  /** Settings errors and failed starts, shown once at start and by `/drydock`. */
  readonly problems: string[] = [];
  /** Why a guard that the user may have asked for is not in force. While there is one, every changing call asks. */
  readonly guardFaults: string[] = [];
  /** The defaults until `session_start`, whose first handler is ours. */
  settings: Settings = defaultSettings();
  /** Set by the evaluation, whose results must not depend on the user's settings. */
  ignoresSettingsFiles = false;
  /** Set before any feature registers, if the conversation is a thread of `pi-drydock-acp`. */
  editor: Editor | undefined;
  /** With the sandbox feature switched off it keeps this value. */
  readonly sandbox: SandboxState = { mode: "off", hidden: [] };
  readonly #services = new Map<string, unknown>();
  readonly #closing = new AbortController();
  readonly #work = new Set<Promise<unknown>>();
  readonly #replays: ((branch: SessionEntry[]) => unknown)[] = [];
  readonly #statuses = new Map<string, string[]>();
  #footer: Promise<() => void> | undefined;
  #ctx: ExtensionContext | undefined;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
    this.tools = new Toolbox(this);
    this.gate = new Gate(this);
    const unlisten = pi.events.on(DOCK_CHANNEL, (request) => {
      (request as { dock?: Dock }).dock = this;
    });
    pi.on("session_start", (_event, ctx) => this.#start(ctx));
    // This fires after every extension's session_start, when all tool names are settled.
    pi.on("resources_discover", async (_event, ctx) => {
      this.tools.settle();
      await this.#replay();
      const notices = [...takeOldPiWarning(), ...this.guardFaults, ...this.problems, ...this.tools.lostNames()];
      if (notices.length === 0) return;
      const text = notices.map((notice) => `drydock: ${notice}`).join("\n");
      if (ctx.hasUI) ctx.ui.notify(text, "warning");
      else console.error(text);
    });
    this.limitImages(pi);
    pi.on("session_tree", () => this.#replay());
    pi.on("session_shutdown", async () => {
      unlisten();
      for (const name of this.#statuses.keys()) this.setStatus(name, undefined);
      this.#closing.abort(new Error("the conversation ended"));
      while (this.#work.size > 0) await Promise.allSettled(this.#work);
      liveSandboxes().delete(this.sandbox);
    });
  }

  /** The conversation's context. It throws once `closing` has fired and held work has ended. */
  get ctx(): ExtensionContext {
    if (!this.#ctx) throw new Error("The session has not started yet.");
    return this.#ctx;
  }

  /** Fires on quit, `/new`, `/resume`, `/fork` and `/reload`. Every timer and listener must end with it. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Keeps pi and `ctx` usable until `work` ends. The work must heed `closing`. */
  hold<T>(work: Promise<T>): Promise<T> {
    const held = work.finally(() => this.#work.delete(held));
    this.#work.add(held);
    return held;
  }

  /**
   * A footer item that ends with the conversation. pi clears its own footer then, but tells no RPC client.
   * A terminal that lacks the room shows one of the `shorter` forms: see lib/ui/footer.ts.
   */
  setStatus(name: string, text: string | undefined, ...shorter: string[]): void {
    if (this.closing.aborted || this.#statuses.get(name)?.[0] === text) return;
    this.#statuses.set(name, text === undefined ? [] : [text, ...shorter]);
    if (this.ctx.mode === "tui") {
      this.#footer ??= lazy(() => import("../ui/footer.ts")).then(({ openFooter }) => openFooter(this, this.#statuses));
      void this.#footer.then((draw) => draw());
    } else this.ctx.ui.setStatus(`drydock-${name}`, text);
  }

  /** Registers a command that takes no arguments, and refuses any: `/skills-reset pdf` must not reset every skill. */
  addBareCommand(
    pi: ExtensionAPI,
    name: string,
    { description, handler }: { description: string; handler: (ctx: ExtensionCommandContext) => Promise<void> },
  ): void {
    pi.registerCommand(name, {
      description,
      handler: async (args, ctx) =>
        args.trim() ? (await lazy(() => import("../ui/presenter.ts"))).refuseArguments(ctx, name, args) : handler(ctx),
    });
  }

  /** Keeps a session's requests within its provider's image limits: the conversation's, or a lane's. */
  limitImages(pi: ExtensionAPI): void {
    pi.on("context_with_system", async ({ messages }, { model }) => {
      const parts = (message: (typeof messages)[number]): unknown => "content" in message && message.content;
      if (!messages.map(parts).some((it) => Array.isArray(it) && it.some((part) => part.type === "image"))) return;
      const { withinLimits } = await lazy(() => import("../work/models/image-limits.ts"));
      return { messages: withinLimits(messages, model?.inputLimits) };
    });
  }

  /** Whether a store exists in DATA, so that an entry loads nothing for a user who never made one. */
  hasStore(feature: string): boolean {
    return existsSync(dataPath(feature, "config.json"));
  }

  /** The session's one instance of a mechanism, made by whoever needs it first. */
  service<T>(name: string, create: () => T): T {
    if (!this.#services.has(name)) this.#services.set(name, create());
    return this.#services.get(name) as T;
  }

  /**
   * A JSON value that follows the conversation's branch, kept as custom entries of type `drydock:NAME`. `initial`
   * holds where the branch has none. `apply` runs at start, after `/tree` and on each change.
   */
  state<T>(name: string, initial: () => T, apply: (value: T) => unknown = () => {}): BranchState<T> {
    const type = `drydock:${name}`;
    let saved: { value: T } | undefined;
    const read = (): T => (saved ? saved.value : initial());
    this.#replays.push(async (branch) => {
      const entry = branch.findLast((it) => it.type === "custom" && it.customType === type);
      saved = (entry as CustomEntry<{ value: T }> | undefined)?.data;
      try {
        await apply(read());
      } catch (error) {
        this.failedToStart(name, error);
      }
    });
    return {
      get value(): T {
        return read();
      },
      set: async (value) => {
        if (saved && JSON.stringify(value) === JSON.stringify(saved.value)) return;
        saved = { value };
        this.pi.appendEntry(type, { version: 1, value });
        await apply(value);
      },
    };
  }

  /** Notes a feature that could not register, or could not take up its state. */
  failedToStart(feature: string, error: unknown): void {
    const list = this.features.get(feature)?.guards ? this.guardFaults : this.problems;
    list.push(`The ${feature} feature did not start: ${error}. Turn it off with \`pi config\`.`);
  }

  async #replay(): Promise<void> {
    const branch = this.ctx.sessionManager.getBranch();
    for (const replay of this.#replays) await replay(branch);
  }

  async #start(ctx: ExtensionContext): Promise<void> {
    this.#ctx = ctx;
    liveSandboxes().add(this.sandbox);
    if (this.ignoresSettingsFiles) return;
    const read = await loadSettings(ctx).catch((error) => {
      this.guardFaults.push(`The settings could not be read: ${error}`);
    });
    if (!read) return;
    this.settings = read.settings;
    this.problems.push(...read.problems);
    this.guardFaults.push(...read.guardFaults);
  }
}
