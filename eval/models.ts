// The user's providers and logins, for as long as an evaluation runs.

import { clampThinkingLevel } from "@earendil-works/pi-ai";
import { type ExtensionContext, ModelRegistry, type ModelRuntime } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../lib/base/text.ts";
import { disposeRuntime, openRuntime } from "../lib/host/model-runtime.ts";
import { type ModelChoice, type ModelError, resolveModel } from "../lib/work/models/resolve.ts";
import { usersSettings } from "./session.ts";

export async function withRuntime<T>(work: (runtime: ModelRuntime) => Promise<T>): Promise<T> {
  const runtime = await openRuntime();
  try {
    await runtime.refresh({ allowNetwork: false });
    return await work(runtime);
  } finally {
    await disposeRuntime(runtime);
  }
}

export async function chooseModel(runtime: ModelRuntime, name: string | undefined): Promise<ModelChoice> {
  const { defaultProvider, defaultModel, defaultThinkingLevel } = usersSettings();
  const wanted = name ?? (defaultModel && [defaultProvider, defaultModel].filter(Boolean).join("/"));
  if (!wanted) throw new Error("pi has no default model. Name one with --model provider/model.");
  const ctx = { modelRegistry: new ModelRegistry(runtime), thinkingLevel: defaultThinkingLevel ?? "medium" };
  return resolveModel(ctx as ExtensionContext, wanted).catch((cause: ModelError) => {
    const parts = [messageOf(cause), cause.needsLogin && "Type /login in pi.", runtime.getError()];
    throw new Error(parts.filter(Boolean).join(" "), { cause });
  });
}

export function nameOf({ model, thinking }: Pick<ModelChoice, "model" | "thinking">): string {
  const level = clampThinkingLevel(model, thinking ?? "off");
  return `${model.provider}/${model.id}${level === "off" ? "" : `:${level}`}`;
}
