// One session's lifetime, and the registry of what its features share. It builds nothing: lib/app/session.ts does.
import type { CustomEntry, ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import defaults from "./settings/defaults.json" with { type: "json" };
import type { Settings } from "./settings/schema.ts";

/** Something a feature lacks on this machine, and how the user gets it. */
export interface Need {
  what: string;
  fix: string;
  /** The user never set it up and may not want it, so it is no alarm. */
  optional?: boolean;
}

export interface Feature {
  name: string;
  /** Where `/drydock` lists it: a key of `JOBS` in extensions/drydock/jobs.ts. */
  job?: string;
  /** `/drydock` takes the feature's commands from it. */
  summary: string;
  /** It guards something, so the gate closes if it fails to start. */
  guards?: boolean;
  /** Asked by `/drydock` only, so it may be slow. */
  needs?: (dock: Dock) => Promise<Need[]>;
  /** Asks the user for its login, and says how that ended. For `/drydock setup`. */
  signIn?: (dock: Dock, ctx: ExtensionContext) => Promise<string>;
}

export interface BranchState<T> {
  readonly value: T;
  /** Whether the branch has a value of its own. */
  readonly isSet: boolean;
  /** Writes an entry only on a real change. */
  set(value: T): Promise<void>;
}

export class Dock {
  readonly pi: ExtensionAPI;
  readonly features = new Map<string, Feature>();
  /** Settings errors and failed starts, shown once at start and by `/drydock`. */
  readonly problems: string[] = [];
  /** Why a guard that the user may have asked for is not in force. While there is one, every changing call asks. */
  readonly guardFaults: string[] = [];
  /** The defaults until `session_start`, whose first handler is ours. */
  settings = structuredClone(defaults) as Settings;
  /** Set by the evaluation, whose results must not depend on the user's settings. */
  ignoresSettingsFiles = false;
  readonly #services = new Map<string, unknown>();
  readonly #closing = new AbortController();
  readonly #work = new Set<Promise<unknown>>();
  readonly #replays: ((branch: SessionEntry[]) => unknown)[] = [];
  #ctx: ExtensionContext | undefined;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
    pi.on("session_start", (_event, ctx) => {
      this.#ctx = ctx;
    });
    pi.on("session_tree", () => this.replay());
    pi.on("session_shutdown", async () => {
      this.#closing.abort(new Error("the conversation ended"));
      while (this.#work.size > 0) await Promise.allSettled(this.#work);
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

  /** The session's one instance of a mechanism, made by whoever needs it first. */
  service<T>(name: string, create: () => T): T {
    if (!this.#services.has(name)) this.#services.set(name, create());
    return this.#services.get(name) as T;
  }

  /** A service that only some sessions have. */
  find<T>(name: string): T | undefined {
    return this.#services.get(name) as T | undefined;
  }

  /**
   * A JSON value that follows the conversation's branch, kept as custom entries of type `drydock:NAME`. `initial`
   * holds where the branch has none. `apply` runs at start, after `/tree` and on each change. It is
   * also the service `drydock:NAME`.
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
    const state: BranchState<T> = {
      get value(): T {
        return read();
      },
      get isSet(): boolean {
        return saved !== undefined;
      },
      set: async (value) => {
        if (saved && JSON.stringify(value) === JSON.stringify(saved.value)) return;
        saved = { value };
        this.pi.appendEntry(type, { version: 1, value });
        await apply(value);
      },
    };
    this.#services.set(type, state);
    return state;
  }

  /** Notes a feature that could not register, or could not take up its state. */
  failedToStart(feature: string, error: unknown): void {
    const list = this.features.get(feature)?.guards ? this.guardFaults : this.problems;
    list.push(`The ${feature} feature did not start: ${error}. Turn it off with \`pi config\`.`);
  }

  /** Gives every `state` its value on the present branch. */
  async replay(): Promise<void> {
    const branch = this.ctx.sessionManager.getBranch();
    for (const replay of this.#replays) await replay(branch);
  }
}
