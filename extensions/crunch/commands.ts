import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { compactNumber, count, oneLine } from "../../lib/base/text.ts";
import { usageError, usageText } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { addUsage, noSpend, tokensOf } from "../../lib/work/models/spend.ts";
import type { Switches } from "./crunch.ts";
import help from "./help.json" with { type: "json" };

export async function crunchCommand(switches: Switches, args: string, ctx: ExtensionContext): Promise<void> {
  const word = args.trim().toLowerCase();
  if (word === "") return say(ctx, [stateOf(switches, ctx), spentIn(ctx), usageText(help.crunch)].join("\n"));
  if (word !== "on" && word !== "off") throw usageError(help.crunch, `Crunch has no "${oneLine(args, 40)}".`);
  await switches.on.set(word === "on");
  return say(ctx, stateOf(switches, ctx));
}

export async function modelCommand(dock: Dock, switches: Switches, args: string, ctx: ExtensionContext): Promise<void> {
  const name = args.trim() || (ctx.hasUI ? await pickModel(dock, switches, ctx) : undefined);
  if (name) await switches.model.set(await fullName(ctx, name));
  return say(ctx, stateOf(switches, ctx));
}

function pickModel(dock: Dock, switches: Switches, ctx: ExtensionContext): Promise<string | undefined> {
  const names = ctx.modelRegistry.getAvailable().map(({ provider, id }) => `${provider}/${id}`);
  const title = `Which model explains changes? Now: ${switches.model.value}`;
  return queueDialog(dock, undefined, (ui, signal) => ui.select(title, ["current", ...names], { signal }));
}

async function fullName(ctx: ExtensionContext, name: string): Promise<string> {
  if (name.toLowerCase() === "current") return "current";
  const { model, named } = await resolveModel(ctx, name);
  return `${model.provider}/${model.id}${named ? `:${named}` : ""}`;
}

function stateOf({ on, model }: Switches, ctx: ExtensionContext): string {
  const state = on.value ? `on${ctx.hasUI ? "" : ", and stands aside while there is no UI"}` : "off";
  return `Crunch is ${state}. Explaining model: ${model.value}.`;
}

function spentIn(ctx: ExtensionContext): string {
  const charges = ctx.sessionManager
    .getEntries()
    .flatMap((entry) => (entry.type === "usage" && entry.kind === "crunch" ? [entry.usage] : []));
  const spend = noSpend();
  for (const usage of charges) addUsage(spend, usage);
  return `So far: ${count(charges.length, "explanation")}, ${compactNumber(tokensOf(spend))} tokens, $${spend.cost.toFixed(4)}.`;
}
