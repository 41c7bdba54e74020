// The one schema for the `drydock` key of pi's settings.json. It also yields docs/reference.md.
import {
  type Static,
  type TArray,
  type TNumber,
  type TObject,
  type TSchema,
  type TString,
  type TUnsafe,
  Type,
} from "typebox";

/** Marks a setting that loosens safety: a project's settings file may not set it. */
const USER_ONLY = { userOnly: true };

/** Marks a setting that restricts, or a group of them. If it cannot be understood, every changing call asks. */
const GUARDS = { guards: true };

/** Marks a guard's list: a project's entries are added to the user's. */
const ADDS = { ...GUARDS, projectAdds: true };

/** Marks a guard's choice, which a project may only make stricter: for each value, the stricter ones. */
function tightens(stricter: Record<string, string[]>): object {
  return { ...GUARDS, stricter };
}

function texts(description: string, more: object = {}): TArray<TString> {
  return Type.Array(Type.String(), { default: [], maxItems: 500, description, ...more });
}

function amount(usual: number, maximum: number, description: string, more: object = {}): TNumber {
  return Type.Number({ default: usual, exclusiveMinimum: 0, maximum, description, ...more });
}

function oneOf<const T extends string>(values: T[], description: string, more: object = {}): TUnsafe<T> {
  return Type.Unsafe<T>({ type: "string", enum: values, default: values[0], description, ...more });
}

export const settingsSchema = Type.Object({
  tools: oneOf(["deferred", "eager"], "`eager` declares every tool from the first request on."),
  bash: Type.Object({
    explorationLimit: Type.Integer({
      default: 0,
      minimum: 0,
      maximum: 1000,
      description: "Read-only commands in one run after which bash refuses more; the last quarter warn. 0 is off.",
    }),
    printWaitSeconds: Type.Number({
      default: 600,
      minimum: 0,
      maximum: 86_400,
      description: "How long print and JSON mode wait for a pending job before they stop it.",
    }),
  }),
  dev: Type.Object({
    startSeconds: amount(
      30,
      600,
      "How long `start` waits for a server to listen before it says that it is still starting.",
    ),
  }),
  permissions: Type.Object(
    {
      mode: oneOf(
        ["always-approve", "auto", "ask"],
        "The mode of a new conversation. `--permissions` wins.",
        tightens({ "always-approve": ["auto", "ask"], auto: ["ask"] }),
      ),
      classifier: oneOf(
        ["model", "rules"],
        "With `rules`, Auto asks you about a command that no rule settles.",
        tightens({ model: ["rules"] }),
      ),
      model: Type.String({
        default: "",
        description: "`provider/model[:thinking]` for Auto, or a decision model; empty means the conversation's.",
        ...USER_ONLY,
      }),
      timeoutSeconds: amount(8, 120, "How long Auto waits for that model before it asks you.", USER_ONLY),
      extraRoots: texts("Absolute folders that Auto treats like the project.", USER_ONLY),
      protected: texts("Paths or globs that Auto always asks about: absolute, from `~`, or at any depth.", ADDS),
      deny: texts("Patterns that are refused in every mode, such as `bash(git push *)`.", ADDS),
      bashTimeoutSeconds: amount(300, 86_400, "Time limit of a command that Auto let through.", USER_ONLY),
      bashMaxOutputMb: amount(64, 65_536, "Output limit of a command that Auto let through.", USER_ONLY),
    },
    GUARDS,
  ),
  scope: Type.Object({
    junk: texts("Names and globs that should not be committed. It replaces the default list.", {
      ...GUARDS,
      default: [
        "node_modules",
        ".pnpm-store",
        ".git",
        "dist",
        "build",
        ".next",
        ".turbo",
        "__pycache__",
        "coverage",
        ".DS_Store",
        "*.log",
      ],
    }),
  }),
  undo: Type.Object({
    enabled: Type.Boolean({
      default: true,
      description: "Take a checkpoint of each run that changes files.",
      ...USER_ONLY,
    }),
    keepDays: amount(14, 365, "How long the contents of checkpoints are kept.", USER_ONLY),
    maxMb: amount(1024, 1_048_576, "Size of all checkpoints above which the oldest contents are dropped.", USER_ONLY),
  }),
  crunch: Type.Object({
    timeoutSeconds: amount(30, 600, "How long a review waits for its explanation before a plain summary stands in."),
  }),
  sandbox: oneOf(
    ["off", "workspace", "read-only", "strict"],
    "The sandbox of a new conversation. `--sandbox` wins.",
    tightens({ off: ["workspace", "read-only", "strict"], workspace: ["read-only", "strict"] }),
  ),
  goal: Type.Object({
    audit: Type.Boolean({
      default: false,
      description: "A fresh read-only lane judges the work before a goal completes.",
    }),
    quietSeconds: amount(
      60,
      86_400,
      "How long a job that a goal or /ship waits for may print nothing before the model is told.",
    ),
  }),
  notify: Type.Object({
    enabled: Type.Boolean({
      default: true,
      description: "Call you when a question waits, a goal is blocked or long work ends.",
    }),
    afterSeconds: Type.Number({
      default: 15,
      minimum: 0,
      maximum: 86_400,
      description: "How long a question waits, or work lasts, before you are called.",
    }),
    command: Type.String({
      default: "",
      description:
        "Shell command that calls you in place of the terminal. The text is in `$PI_DRYDOCK_MESSAGE` and on stdin.",
      ...USER_ONLY,
    }),
  }),
  probe: Type.Object({
    browser: Type.String({
      default: "",
      description: "Path of the browser that `probe` drives; empty means Chrome, Chromium or Edge.",
      ...USER_ONLY,
    }),
    idleMinutes: amount(5, 1440, "Time without a `probe` call after which its browser closes."),
  }),
  web: Type.Object({
    allowHosts: texts("Hosts that `fetch_url` may reach although they are not public.", USER_ONLY),
  }),
  git: Type.Object({
    enabled: Type.Boolean({
      default: true,
      description: "Tell the model the repository's state at the start of a run.",
    }),
  }),
  litellm: Type.Object({
    providers: texts("Providers whose requests carry the conversation's id as `x-litellm-session-id`.", {
      default: ["litellm", "centinels", "openai"],
    }),
  }),
  lanes: Type.Object({
    stallMinutes: amount(3, 1440, "Silence after which the widget marks a lane as stalled."),
    timeoutMinutes: amount(30, 1440, "Time after which a lane is stopped."),
    withoutSandbox: Type.Boolean({
      default: false,
      description: "Where the sandbox cannot start, proofs of your own changes and their lanes run without it.",
      ...USER_ONLY,
    }),
  }),
  ship: Type.Object({
    bots: texts("Bots whose review comments `/ship` acts on, such as `coderabbitai[bot]`.", USER_ONLY),
    reviewStatus: Type.String({
      default: "In Review",
      description: "The status that `/ship` offers to move a card to; empty means that it offers no move.",
    }),
  }),
  swarm: Type.Object({
    model: Type.String({
      default: "",
      description: "`provider/model[:thinking]` for lanes; empty means the conversation's. `PI_SWARM_MODEL` wins.",
    }),
    concurrency: Type.Integer({
      default: 4,
      minimum: 1,
      maximum: 64,
      description: "Lanes at once. `PI_SWARM_CONCURRENCY` wins.",
    }),
    effort: oneOf(["normal", "quick", "deep"], "The effort of a review that names none."),
    maxVerifiers: Type.Integer({
      default: 24,
      minimum: 0,
      maximum: 500,
      description: "Candidates that are judged in one review, worst first.",
    }),
    budget: Type.Integer({
      default: 0,
      minimum: 0,
      description: "Token budget of a review that names none; 0 is none.",
    }),
    engine: oneOf(["pi", "codex"], "`codex` runs lanes as `codex exec`, outside the gate.", USER_ONLY),
    copy: Type.Array(Type.String(), {
      default: [],
      maxItems: 100,
      description: "Ignored files to copy into each worktree: paths or globs from the repository's root.",
    }),
    setup: Type.String({ default: "", description: "Shell command to run in each new worktree, such as `npm ci`." }),
  }),
});

export type Settings = Static<typeof settingsSchema>;

/** A node of the schema: a group has `properties`, a setting has the rest. */
export type SettingNode = TSchema &
  Partial<Pick<TObject, "properties">> & {
    default?: unknown;
    description?: string;
    items?: TSchema;
    guards?: boolean;
    userOnly?: boolean;
    projectAdds?: boolean;
    stricter?: Record<string, unknown[]>;
  };

function defaultOf(node: SettingNode): unknown {
  if (!node.properties) return structuredClone(node.default);
  return Object.fromEntries(Object.entries(node.properties).map(([key, child]) => [key, defaultOf(child)]));
}

export function defaultSettings(): Settings {
  return defaultOf(settingsSchema) as Settings;
}
