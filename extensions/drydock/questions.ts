// The questions of `/drydock setup`. pi's list opens on its first row, so the present value comes first.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { findService } from "../../lib/app/other-features.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Settings } from "../../lib/session/settings/schema.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";

const MAX_MODELS = 40;
/** No model's name holds it. */
const TYPE_A_NAME = "\0";

export interface Asking {
  dock: Dock;
  ui: ExtensionUIContext;
  signal: AbortSignal;
  /** The user's own settings. */
  saved: Settings;
  /** Such as "Setup 2 of 4". */
  step: string;
}

export interface Question {
  /** It is not asked while this feature is off. */
  feature: string;
  /** The setting that takes the answer, below `drydock`. */
  setting?: string;
  /** Gives nothing if the user left. */
  ask(asking: Asking): Promise<string | undefined>;
}

export const QUESTIONS: Question[] = [
  { feature: "permissions", setting: "permissions.mode", ask: askMode },
  { feature: "sandbox", setting: "sandbox", ask: askSandbox },
  { feature: "swarm", setting: "swarm.model", ask: askModel },
  { feature: "jira", ask: askJira },
];

/** `choices` are pairs of a value and its label. `now` holds in this conversation, and `saved` in new ones. */
async function choose(
  asking: Asking,
  title: string,
  choices: string[][],
  now?: string,
  saved: string | undefined = now,
): Promise<string | undefined> {
  const mark = now === saved ? " (current)" : " (on now, not saved)";
  const ordered = choices.toSorted(([a], [b]) => Number(b === now) - Number(a === now));
  const labels = ordered.map(([value, label]) => `${label}${value === now ? mark : ""}`);
  const picked = await asking.ui.select(`${asking.step}: ${title}`, labels, { signal: asking.signal });
  return ordered[labels.indexOf(picked ?? "")]?.[0];
}

function askMode(asking: Asking): Promise<string | undefined> {
  const now = findService(asking.dock, "drydock:permissions")?.value ?? asking.saved.permissions.mode;
  // An editor cannot choose always-approve, here as with /permissions.
  const mayNeverAsk = now === "always-approve" || !editorOf(asking.dock);
  const choices = [
    ["auto", "auto: before risky steps, like deleting or installing"],
    ["ask", "ask: before every change and every command"],
    ...(mayNeverAsk ? [["always-approve", "always-approve: it never asks"]] : []),
  ];
  return choose(asking, "When should the agent ask you first?", choices, now, asking.saved.permissions.mode);
}

async function askSandbox(asking: Asking): Promise<string | undefined> {
  const { dock, saved } = asking;
  const [need] = (await dock.features.get("sandbox")?.needs?.(dock)) ?? [];
  const why = need
    ? `\nHere it limits the file tools only; commands are NOT confined.\nIt needs ${oneLine(need.what, 200)}. ${need.fix}`
    : "";
  const choices = [
    ["off", "off: no limits"],
    ["workspace", "workspace: it can write only in the project and temporary folders"],
    ["strict", "strict: as workspace, with no network and your home folder hidden"],
    ["read-only", "read-only: it can write only in temporary folders"],
  ];
  const now = findService(dock, "drydock:sandbox")?.value ?? saved.sandbox;
  return choose(asking, `Should a sandbox limit what the agent can touch?${why}`, choices, now, saved.sandbox);
}

async function askModel(asking: Asking): Promise<string | undefined> {
  const { dock, ui, signal, saved } = asking;
  const { ctx } = dock;
  const now = saved.swarm.model;
  const usesCodex = saved.swarm.engine === "codex";
  const isNear = ({ provider }: { provider: string }): number => Number(provider === ctx.model?.provider);
  const available = usesCodex ? [] : ctx.modelRegistry.getAvailable().toSorted((a, b) => isNear(b) - isNear(a));
  const names = new Set([now, ...available.slice(0, MAX_MODELS).map(({ provider, id }) => `${provider}/${id}`)]);
  names.delete("");
  const choices = [
    ["", usesCodex ? "Codex's own default" : "The model that I am talking to"],
    ...[...names].map((name) => [name, oneLine(name, 200)]),
    [TYPE_A_NAME, "Another: type its name"],
  ];
  const hint = available.length === 0 && !usesCodex ? "\nNo model is signed in yet. /login does that." : "";
  const picked = await choose(asking, `Which model should review your changes?${hint}`, choices, now);
  if (picked !== TYPE_A_NAME) return picked;
  for (let problem = ""; ; ) {
    const title = `${problem}The model's name${usesCodex ? "" : ", as provider/model or provider/model:high"}`;
    const typed = (await ui.input(title, "", { signal }))?.trim();
    if (!typed || usesCodex) return typed;
    try {
      const { model, named } = await resolveModel(ctx, typed);
      return `${model.provider}/${model.id}${named ? `:${named}` : ""}`;
    } catch (error) {
      // What was typed is not repeated: it may be a key, pasted in the wrong place.
      problem = `${messageOf(error).replace(/^Unknown model ".*?"\./, "There is no such model.")}\n`;
    }
  }
}

async function askJira(asking: Asking): Promise<string | undefined> {
  const { dock } = asking;
  const hasLogin = (await dock.features.get("jira")?.needs?.(dock))?.length === 0;
  const choices = [
    ["no", hasLogin ? "Keep my Jira login" : "No, or not now"],
    ["sign-in", hasLogin ? "Sign in again after these questions" : "Yes: sign in after these questions"],
  ];
  return choose(asking, "Do you use Jira?", choices);
}
