import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { type Fields, field } from "../../lib/base/fields.ts";
import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { type RepoStore, readSetting } from "../../lib/domain/repos/store.ts";
import { THINKING_LEVELS } from "../../lib/work/models/resolve.ts";

export type Reason = SessionStartEvent["reason"];

export interface Preference {
  provider: string;
  model: string;
  thinkingLevel?: ThinkingLevel;
}

const REASONS: Reason[] = ["startup", "new", "resume", "fork", "reload"];

export const STORE: RepoStore<Preference> = {
  folder: "repo-model",
  parse(entry) {
    const level = field(entry, "thinkingLevel") ?? "";
    const thinkingLevel = level === "" ? undefined : choice(THINKING_LEVELS, level);
    return { provider: text(entry, "provider"), model: text(entry, "model"), thinkingLevel };
  },
};

export function readTriggers(): Reason[] {
  return readSetting(STORE, "triggers", (value = ["startup", "new"]) =>
    [value].flat().map((it) => choice(REASONS, it)),
  );
}

export function describe({ provider, model, thinkingLevel }: Preference): string {
  return oneLine(`${provider}/${model}${thinkingLevel ? `:${thinkingLevel}` : ""}`);
}

/** The signed-in model with this id. Never a near match: a model that is gone must not become another. */
export function findModel(
  { modelRegistry }: ExtensionContext,
  { provider, model }: Preference,
): Model<Api> | undefined {
  const matches = modelRegistry
    .getAvailable()
    .filter((it) => equalsIgnoringCase(it.provider, provider) && equalsIgnoringCase(it.id, model));
  return matches.find((it) => it.provider === provider && it.id === model) ?? matches[0];
}

function text(entry: Fields, name: string): string {
  const value = field(entry, name);
  if (typeof value !== "string" || !value.trim()) throw new Error(`it needs "${name}", as text`);
  return value.trim();
}

function choice<T extends string>(choices: T[], value: unknown): T {
  const found = choices.find((it) => typeof value === "string" && equalsIgnoringCase(it, value));
  if (!found) throw new Error(`${oneLine(JSON.stringify(value), 60)} is none of ${choices.join(", ")}`);
  return found;
}
