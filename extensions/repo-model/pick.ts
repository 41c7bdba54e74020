import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { type Api, getSupportedThinkingLevels, type Model } from "@earendil-works/pi-ai";
import { type ExtensionContext, ModelSelectorComponent } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { oneLine } from "../../lib/base/text.ts";
import { runtimeOf } from "../../lib/host/model-runtime.ts";
import { addModelPickerTitle } from "../../lib/host/terminal.ts";
import { dialogUI } from "../../lib/ui/question.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";

export interface Choice {
  model: Model<Api>;
  level?: ThinkingLevel;
}

const TITLE = "Model for this repository";
const NO_LEVEL = "pi's default";

function nameOf({ provider, id }: Model<Api>): string {
  return oneLine(`${provider}/${id}`);
}

/** `provider/model[:thinking]`, read as `--model` reads it. */
export async function parseChoice(ctx: ExtensionContext, name: string): Promise<Choice> {
  const { model, named: level } = await resolveModel(ctx, name).catch(async (error) => {
    const [, head, suffix] = name.match(/^(.+):([^:]*)$/) ?? [];
    const meant = head && (await resolveModel(ctx, head).catch(() => undefined));
    throw meant ? unsupported(meant.model, suffix ?? "") : error;
  });
  if (level && !getSupportedThinkingLevels(model).includes(level)) throw unsupported(model, level);
  return { model, level };
}

function unsupported(model: Model<Api>, level: string): Error {
  const levels = getSupportedThinkingLevels(model).join(", ");
  return new Error(`${nameOf(model)} has no thinking level "${oneLine(level, 40)}". Leave it out, or use: ${levels}.`);
}

/** Asks for a model, then for a level if it has several. Gives nothing if the user cancels either. */
export async function pickChoice(ctx: ExtensionContext, signal: AbortSignal): Promise<Choice | undefined> {
  const model = await pickModel(ctx, signal);
  if (!model) return undefined;
  const levels = getSupportedThinkingLevels(model);
  if (levels.length < 2) return { model };
  const ui = dialogUI(ctx.ui, ctx.mode === "tui");
  const picked = await ui.select(`Thinking level for ${nameOf(model)}`, [NO_LEVEL, ...levels], { signal });
  return picked ? { model, level: levels.find((level) => level === picked) } : undefined;
}

async function pickModel(ctx: ExtensionContext, signal: AbortSignal): Promise<Model<Api> | undefined> {
  const models = ctx.modelRegistry.getAvailable();
  if (models.length === 0) throw new Error("No model is signed in. Use /login first.");
  if (ctx.mode !== "tui") {
    const picked = await ctx.ui.select(TITLE, models.map(nameOf), { signal });
    return models.find((model) => nameOf(model) === picked);
  }
  // The picker of `/model`: it searches, which a provider with hundreds of models needs.
  const runtime = runtimeOf(ctx.modelRegistry);
  return ctx.ui.custom<Model<Api> | undefined>((tui, theme, _keys, done) => {
    const picker = new ModelSelectorComponent(tui, ctx.model, runtime, ctx.scopedModels, done, () => done(undefined));
    // Without a title it cannot be told from `/model`.
    addModelPickerTitle(picker, new Text(theme.fg("accent", theme.bold(TITLE)), 0, 0));
    return picker;
  });
}
