import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { answer } from "../../lib/domain/repos/answer.ts";
import { listEntries, removeEntry, writeEntry } from "../../lib/domain/repos/store.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { parseChoice, pickChoice } from "./pick.ts";
import { describe, findModel, type Preference, readTriggers, STORE } from "./store.ts";

export function set(dock: Dock, args: string, ctx: ExtensionContext): Promise<void> {
  return answer(ctx, async () => {
    const typed = args.trim();
    if (!typed && !ctx.hasUI)
      throw new Error("There is no screen to pick on. Use /repo-model provider/model[:thinking].");
    const choice = await (typed
      ? parseChoice(ctx, typed)
      : queueDialog(dock, undefined, (_ui, signal) => pickChoice(ctx, signal)));
    if (!choice) return undefined;
    const { model, level } = choice;
    const wanted = { provider: model.provider, model: model.id, thinkingLevel: level };
    const repo = await writeEntry(dock, STORE, ctx.cwd, wanted);
    if (!(await dock.pi.setModel(model))) throw new Error(`Saved, but ${describe(wanted)} needs /login first.`);
    if (level) dock.pi.setThinkingLevel(level);
    return `${repo} now uses ${describe(wanted)}.`;
  });
}

export function unset(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const work = async (): Promise<string> => {
    const { repo, removed } = await removeEntry(dock, STORE, ctx.cwd);
    return `${repo} ${removed ? "no longer has a model of its own. This conversation keeps its model" : "has no model of its own"}.`;
  };
  return answer(ctx, work);
}

export function list(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const row = (wanted: Preference): string => `${describe(wanted)}${findModel(ctx, wanted) ? "" : " (not available)"}`;
  const work = async (): Promise<string> => {
    const rows = await listEntries(dock, STORE, ctx.cwd, row);
    if (rows.length === 0) return "No repository has a model of its own. Set one with /repo-model.";
    const triggers = readTriggers();
    const when = triggers.length > 0 ? `applied at ${triggers.join(", ")}` : "never applied: triggers is empty";
    return [`Models by repository (${when})`, ...rows].join("\n");
  };
  return answer(ctx, work);
}
