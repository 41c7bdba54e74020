import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/base/text.ts";
import { listEntries, readEntry, removeEntry, writeEntry } from "../../lib/domain/repos/store.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { Checklist } from "./checklist.ts";
import { edit } from "./screen.ts";
import { type Disabled, STORE } from "./store.ts";

export async function chooseSkills(dock: Dock, ctx: ExtensionCommandContext): Promise<void> {
  const { skills = [] } = ctx.getSystemPromptOptions();
  if (skills.length === 0) return say(ctx, "No skills are loaded. Add one under .pi/skills, then /reload.");
  const list = new Checklist(skills, (await readEntry(dock, STORE, ctx.cwd)) ?? []);
  if (!ctx.hasUI) return say(ctx, [`Skills: ${list.summary()}`, ...list.rows.map((row) => list.line(row))].join("\n"));
  if (!(await queueDialog(dock, undefined, (_ui, signal) => edit(ctx, list, signal)))) return;
  const { disabled } = list;
  const repo =
    disabled.length > 0
      ? await writeEntry(dock, STORE, ctx.cwd, { disabled })
      : (await removeEntry(dock, STORE, ctx.cwd)).repo;
  return say(ctx, `Skills in ${repo}: ${list.summary()}.`);
}

export async function listDisabledSkills(dock: Dock, ctx: ExtensionCommandContext): Promise<void> {
  const row = (disabled: Disabled): string =>
    disabled === "ALL" ? "all" : disabled.map((name) => oneLine(name)).join(", ") || "none";
  const rows = await listEntries(dock, STORE, ctx.cwd, row);
  if (rows.length === 0) return say(ctx, "No repository has a skill turned off. Choose with /skills.");
  return say(ctx, ["Skills that are off, by repository", ...rows].join("\n"));
}

export async function resetSkills(dock: Dock, ctx: ExtensionCommandContext): Promise<void> {
  const { repo, removed } = await removeEntry(dock, STORE, ctx.cwd);
  return say(ctx, `Every skill ${removed ? "is on again" : "was already on"} in ${repo}.`);
}
