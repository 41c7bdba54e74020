// The user's providers and logins, for as long as an evaluation runs.
import { clampThinkingLevel } from "@earendil-works/pi-ai";
import { type ExtensionContext, ModelRegistry, ModelRuntime } from "@earendil-works/pi-coding-agent";
import { type ModelChoice, resolveModel } from "../lib/models/resolve.ts";
import { messageOf } from "../lib/text.ts";
import { usersSettings } from "./session.ts";

const open = new Set<ModelRuntime>();

export async function withRuntime<T>(work: (runtime: ModelRuntime) => Promise<T>): Promise<T> {
  const runtime = await ModelRuntime.create();
  open.add(runtime);
  try {
    await runtime.refresh({ allowNetwork: false });
    return await work(runtime);
  } finally {
    await dispose(runtime);
  }
}

/** For a way out that cannot wait for the evaluation to end. */
export async function disposeRuntimes(): Promise<void> {
  await Promise.allSettled([...open].map(dispose));
}

/** Waits until a login that is being refreshed is saved. The provider has already revoked the old one. */
async function dispose(runtime: ModelRuntime): Promise<void> {
  await runtime.dispose();
  open.delete(runtime);
}

export async function chooseModel(runtime: ModelRuntime, name: string | undefined): Promise<ModelChoice> {
  const { defaultProvider, defaultModel, defaultThinkingLevel } = usersSettings();
  const wanted = name ?? (defaultModel && [defaultProvider, defaultModel].filter(Boolean).join("/"));
  if (!wanted) throw new Error("pi has no default model. Name one with --model provider/model.");
  const ctx = { modelRegistry: new ModelRegistry(runtime), thinkingLevel: defaultThinkingLevel ?? "medium" };
  return resolveModel(ctx as ExtensionContext, wanted).catch((error) => {
    throw new Error([messageOf(error).replace("/login", "/login in pi"), runtime.getError()].join(" ").trim());
  });
}

export function nameOf({ model, thinking }: Pick<ModelChoice, "model" | "thinking">): string {
  const level = clampThinkingLevel(model, thinking ?? "off");
  return `${model.provider}/${model.id}${level === "off" ? "" : `:${level}`}`;
}
