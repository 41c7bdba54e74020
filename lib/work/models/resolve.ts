import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import { type ExtensionContext, type ModelRuntime, resolveCliModel } from "@earendil-works/pi-coding-agent";
import { listSome, oneLine } from "../../base/text.ts";
import { runtimeOf } from "../../host/model-runtime.ts";

export const THINKING_LEVELS: ThinkingLevel[] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
const LEVEL_SUFFIX = new RegExp(`:(${THINKING_LEVELS.join("|")})$`, "i");
/** For a model that states none, unless a smaller model has answered in the conversation. */
const ASSUMED_WINDOW = 64_000;

export interface ModelChoice {
  model: Model<Api>;
  thinking: ThinkingLevel | undefined;
  /** The level, if the name gave one. */
  named?: ThinkingLevel;
  runtime: ModelRuntime;
  /** What to size a prompt by. Unlike the model's own figure, it is never 0. */
  contextWindow: number;
}

/** Resolves `provider/model[:thinking]` as `--model` does. With no name it is the conversation's model. */
export async function resolveModel(ctx: ExtensionContext, name?: string): Promise<ModelChoice> {
  const runtime = runtimeOf(ctx.modelRegistry);
  const available = (): string[] => ctx.modelRegistry.getAvailable().map(({ provider, id }) => `${provider}/${id}`);
  if (!name?.trim()) {
    if (!ctx.model || !ctx.modelRegistry.hasConfiguredAuth(ctx.model)) {
      throw modelError("No model is signed in. Use /login, then pick one with /model.", { needsLogin: true });
    }
    return { model: ctx.model, thinking: ctx.thinkingLevel, runtime, contextWindow: windowOf(ctx, ctx.model) };
  }
  const cliModel = name.trim().replace(LEVEL_SUFFIX, (suffix) => suffix.toLowerCase());
  const { model, thinkingLevel } = resolveCliModel({ cliModel, modelRuntime: runtime });
  // For an unknown id at a known provider pi makes up a model, which would fail in every lane.
  if (!model || !ctx.modelRegistry.find(model.provider, model.id)) {
    const next = available().length > 0 ? `Use one of: ${listSome(available(), 8)}.` : "Sign in with /login.";
    throw modelError(`Unknown model "${oneLine(name, 80)}". ${next}`, { needsLogin: available().length === 0 });
  }
  if (!ctx.modelRegistry.hasConfiguredAuth(model)) {
    throw modelError(`Model ${model.provider}/${model.id} is not signed in. Use /login, or name another model.`, {
      needsLogin: true,
    });
  }
  return {
    model,
    thinking: thinkingLevel ?? ctx.thinkingLevel,
    named: thinkingLevel,
    runtime,
    contextWindow: windowOf(ctx, model),
  };
}

/** A router may state no window, and picks its model only once the prompt is written. */
function windowOf(ctx: ExtensionContext, { contextWindow }: Model<Api>): number {
  if (contextWindow > 0) return contextWindow;
  const answered = (ctx.sessionManager?.getBranch() ?? []).flatMap((it) =>
    it.type === "message" && it.message.role === "assistant" ? [it.message] : [],
  );
  const windows = answered.map((it) => ctx.modelRegistry.find(it.provider, it.model)?.contextWindow || ASSUMED_WINDOW);
  return windows.reduce((least, it) => Math.min(least, it), ASSUMED_WINDOW);
}

export interface ModelError {
  /** The message tells the user to type /login. */
  needsLogin?: boolean;
}

function modelError(message: string, facts: ModelError): Error {
  return Object.assign(new Error(message), facts);
}
