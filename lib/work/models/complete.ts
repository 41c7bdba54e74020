// One request outside the conversation: no history and no tools.

import { clampThinkingLevel } from "@earendil-works/pi-ai";
import { duration, oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { secretGuard } from "../secrets/guard.ts";
import { modelCallsOf } from "./calls.ts";
import { resolveModel } from "./resolve.ts";

export interface Question {
  /** The feature's name, under which it is billed. */
  source: string;
  /** `provider/model[:thinking]`. Default: the conversation's model. With no level it thinks as little as it can. */
  model?: string;
  system: string;
  prompt: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface AnswerError {
  /** The provider worked, but the model's answer cannot be used. */
  badAnswer?: boolean;
}

/** Enough for a short answer from a model whose thinking cannot be turned off. */
const MAX_TOKENS = 8192;

/** Gives the answer's text, or throws why there is none. */
export function complete(dock: Dock, question: Question): Promise<string> {
  return dock.hold(request(dock, question));
}

async function request(
  dock: Dock,
  { source, model: name, system, prompt, timeoutMs, signal }: Question,
): Promise<string> {
  const { model, named } = await resolveModel(dock.ctx, name);
  const calls = modelCallsOf(dock);
  const deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
  const level = clampThinkingLevel(model, named ?? "off");
  const context = {
    systemPrompt: system,
    messages: [{ role: "user" as const, content: secretGuard(dock).mask(prompt), timestamp: Date.now() }],
  };
  const answer = await dock.ctx.modelRegistry
    .streamSimple(model, context, {
      reasoning: level === "off" ? undefined : level,
      maxTokens: Math.min(MAX_TOKENS, model.maxTokens),
      maxRetries: 0,
      signal: AbortSignal.any([deadline, dock.closing, ...(signal ? [signal] : [])]),
      transformHeaders: (headers) => calls.withOurHeaders(headers, model),
    })
    .result();
  calls.bill(source, { provider: answer.provider, model: answer.model, usage: answer.usage });
  if (answer.stopReason === "aborted" && deadline.aborted) throw new Error(`no answer within ${duration(timeoutMs)}`);
  if (answer.stopReason !== "stop") {
    const error = new Error(oneLine(answer.errorMessage ?? `the answer ended as "${answer.stopReason}"`));
    throw Object.assign(error, { badAnswer: answer.stopReason === "length" } satisfies AnswerError);
  }
  return answer.content.map((part) => (part.type === "text" ? part.text : "")).join("");
}
