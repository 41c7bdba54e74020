import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { listEntries, removeEntry, writeEntry } from "../../lib/domain/repos/store.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { parseChoice, pickChoice } from "./pick.ts";
import { describe, findModel, type Preference, readTriggers, STORE } from "./store.ts";

export async function setRepoModel(dock: Dock, args: string, ctx: ExtensionContext): Promise<void> {
  const typed = args.trim();
  if (!typed && !ctx.hasUI)
    throw new Error("There is no screen to pick on. Use /repo-model provider/model[:thinking].");
  const choice = await (typed
    ? parseChoice(ctx, typed)
    : queueDialog(dock, undefined, (_ui, signal) => pickChoice(ctx, signal)));
  if (!choice) return;
  const { model, level } = choice;
  const wanted = { provider: model.provider, model: model.id, thinkingLevel: level };
  const repo = await writeEntry(dock, STORE, ctx.cwd, wanted);
  if (!(await dock.pi.setModel(model))) throw new Error(`Saved, but ${describe(wanted)} needs /login first.`);
  if (level) dock.pi.setThinkingLevel(level);
  return say(ctx, `${repo} now uses ${describe(wanted)}.`);
}

export async function unsetRepoModel(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const { repo, removed } = await removeEntry(dock, STORE, ctx.cwd);
  return say(
    ctx,
    `${repo} ${removed ? "no longer has a model of its own. This conversation keeps its model" : "has no model of its own"}.`,
  );
}

export async function listRepoModels(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const row = (wanted: Preference): string => `${describe(wanted)}${findModel(ctx, wanted) ? "" : " (not available)"}`;
  const rows = await listEntries(dock, STORE, ctx.cwd, row);
  if (rows.length === 0) return say(ctx, "No repository has a model of its own. Set one with /repo-model.");
  const triggers = readTriggers();
  const when = triggers.length > 0 ? `applied at ${triggers.join(", ")}` : "never applied: triggers is empty";
  return say(ctx, [`Models by repository (${when})`, ...rows].join("\n"));
}
