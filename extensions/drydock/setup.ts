// `/drydock setup`: asks, shows the settings, writes them after a yes, and puts them in force.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findService } from "../../lib/app/other-features.ts";
import { shortPath } from "../../lib/base/paths.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { settingsFiles } from "../../lib/session/settings/files.ts";
import { readSettings } from "../../lib/session/settings/read.ts";
import type { Settings } from "../../lib/session/settings/schema.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { type Asking, QUESTIONS } from "./questions.ts";
import { readUserSettings, settingAt, userSettingsPath, type Values, writeUserSettings } from "./user-settings.ts";

const SAMPLE =
  '"drydock": { "permissions": { "mode": "auto" }, "sandbox": "workspace", "swarm": { "model": "PROVIDER/MODEL" } }';

interface Answers {
  values: Values;
  /** The features that the user wants to sign in to. */
  signIn: string[];
}

export async function runSetup(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const file = shortPath(userSettingsPath());
  if (!ctx.hasUI) {
    throw new Error(
      `/drydock setup asks questions, so start pi without -p and type it there. Or add to ${file}:\n${SAMPLE}`,
    );
  }
  if (!QUESTIONS.some(({ feature }) => dock.features.has(feature))) {
    throw new Error("The features that /drydock setup asks about are off. Turn them on with `pi config`.");
  }
  const saved = readUserSettings();
  const answers = await queueDialog(dock, undefined, (ui, signal) => askAll({ dock, ui, signal, saved }));
  if (dock.closing.aborted) return;
  if (!answers) return say(ctx, "Setup cancelled. Nothing was saved.");
  const { values, signIn } = answers;
  const lines: string[] = [];
  if (Object.keys(values).length > 0) {
    await writeUserSettings(values);
    const exceptions = await putInForce(dock, values);
    lines.push(`Saved in ${file}${exceptions.length > 0 ? "." : ", and in force now."}`, ...exceptions);
  }
  if (lines.length > 0 || signIn.length === 0) await say(ctx, lines.join("\n") || "Nothing was changed.");
  for (const name of signIn) {
    const outcome = await dock.features.get(name)?.signIn?.(dock, ctx);
    if (dock.closing.aborted) return;
    // In the terminal a notice replaces the one before it.
    await say(ctx, [...(ctx.mode === "tui" ? lines : []), `Login for ${name}: ${outcome}`].join("\n"));
  }
}

async function askAll(asking: Omit<Asking, "step">): Promise<Answers | undefined> {
  const { dock, ui, signal, saved } = asking;
  const questions = QUESTIONS.filter(({ feature }) => dock.features.has(feature));
  const { values, signIn }: Answers = { values: {}, signIn: [] };
  for (const [index, { feature, setting, ask }] of questions.entries()) {
    const answer = await ask({ ...asking, step: `Setup ${index + 1} of ${questions.length}` });
    if (answer === undefined) return undefined;
    if (setting && (answer || settingAt(saved, setting))) values[setting] = answer;
    if (!setting && answer === "sign-in") signIn.push(feature);
  }
  if (Object.keys(values).length === 0) return { values, signIn };
  const title = `Save these settings in ${shortPath(userSettingsPath())}?`;
  return (await ui.confirm(title, preview(values, saved), { signal })) ? { values, signIn } : undefined;
}

function preview(values: Values, saved: Settings): string {
  const quote = (value: string): string => `"${oneLine(value, 200)}"`;
  const rows = Object.entries(values).map(([name, value]) => {
    const before = settingAt(saved, name);
    return `drydock.${name}: ${quote(value)}${before && before !== value ? ` (was ${quote(before)})` : ""}`;
  });
  const asksModel = values["permissions.mode"] === "auto" && saved.permissions.classifier === "model";
  const auto = "In auto, a command that no rule settles goes to a model, with what you last typed.";
  return [...rows, "", ...(asksModel ? [auto] : []), "The rest of the file stays as it is."].join("\n");
}

/** Gives a sentence for each setting that does not hold in this conversation. */
async function putInForce(dock: Dock, values: Values): Promise<string[]> {
  const { ctx, settings } = dock;
  const { settings: merged } = readSettings(settingsFiles(ctx.cwd, ctx.isProjectTrusted()));
  const overridden = Object.keys(values).filter((name) => settingAt(merged, name) !== values[name]);
  const exceptions = overridden.map(
    (name) => `This project's own settings keep drydock.${name} at "${oneLine(settingAt(merged, name), 80)}" here.`,
  );
  const guards = [
    { name: "permissions.mode", command: "/permissions", state: findService(dock, "drydock:permissions") },
    { name: "sandbox", command: "/sandbox", state: findService(dock, "drydock:sandbox") },
  ].map((guard) => ({ ...guard, was: guard.state?.value, usual: settingAt(settings, guard.name) }));
  if ("permissions.mode" in values) settings.permissions.mode = merged.permissions.mode;
  if ("sandbox" in values) settings.sandbox = merged.sandbox;
  if ("swarm.model" in values && !overridden.includes("swarm.model")) settings.swarm.model = merged.swarm.model;
  for (const { name, command, state, was, usual } of guards) {
    if (!(name in values)) continue;
    const value = settingAt(merged, name);
    // A project's value does not undo what a flag or a command chose for this conversation.
    if (!overridden.includes(name) || (was === usual && was !== value)) await state?.set(value);
    else if (was !== value) exceptions.push(`This conversation stays at ${was}. \`${command} ${value}\` changes that.`);
  }
  if (process.env.PI_SWARM_MODEL?.trim() && "swarm.model" in values) {
    exceptions.push("PI_SWARM_MODEL is set, and chooses the model for reviews until you unset it.");
  }
  if (dock.guardFaults.length > 0) exceptions.push("Every change still asks until you /reload. /drydock says why.");
  return exceptions;
}
