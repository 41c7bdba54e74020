// One request outside the conversation: no history and no tools.

import { clampThinkingLevel, normalizeContext } from "@earendil-works/pi-ai";
import { duration, oneLine } from "../../base/text.ts";
import { hasThoughtMarker, withoutThoughts } from "../../base/thoughts.ts";
import { IDENTITY, isVirtual, keepsThread } from "../../host/request-identity.ts";
import type { Dock } from "../../session/dock.ts";
import { secretGuard } from "../secrets/guard.ts";
import { modelCallsOf } from "./calls.ts";
import { withNestedHeaders } from "./headers.ts";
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

/** Gives the answer's text without the thoughts in it, or throws why there is none. */
export function complete(dock: Dock, question: Question): Promise<string> {
  return dock.hold(request(dock, question));
}

async function request(
  dock: Dock,
  { source, model: name, system, prompt, timeoutMs, signal }: Question,
): Promise<string> {
  const { model: chosen, named, runtime } = await resolveModel(dock.ctx, name);
  const calls = modelCallsOf(dock);
  const deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
  const stop = AbortSignal.any([deadline, dock.closing, ...(signal ? [signal] : [])]);
  const messages = [{ role: "user" as const, content: secretGuard(dock).mask(prompt), timestamp: Date.now() }];
  const context = { systemPrompt: system, messages };
  const asked = { thinkingLevel: clampThinkingLevel(chosen, named ?? "off") };
  // Routed here, since the limits, the headers and the session id depend on the model that answers.
  const { model, thinkingLevel } = isVirtual(chosen)
    ? await runtime.resolveModel(chosen, normalizeContext(context).messages, {
        ...asked,
        reason: "direct",
        signal: stop,
      })
    : { ...asked, model: chosen };
  const answer = await dock.ctx.modelRegistry
    .streamSimple(model, context, {
      reasoning: thinkingLevel === "off" ? undefined : thinkingLevel,
      maxTokens: Math.min(MAX_TOKENS, model.maxTokens || MAX_TOKENS),
      maxRetries: 0,
      signal: stop,
      identity: IDENTITY,
      sessionId: keepsThread(model) ? undefined : dock.ctx.sessionManager.getSessionId(),
      // The conversation's socket is left to the conversation.
      transport: "sse",
      transformHeaders: (headers) => withNestedHeaders(dock, headers, chosen, model),
    })
    .result();
  calls.bill(source, { provider: answer.provider, model: answer.model, usage: answer.usage });
  if (answer.stopReason === "aborted" && deadline.aborted) throw new Error(`no answer within ${duration(timeoutMs)}`);
  if (answer.stopReason !== "stop") {
    const error = new Error(oneLine(answer.errorMessage ?? `the answer ended as "${answer.stopReason}"`));
    throw Object.assign(error, { badAnswer: answer.stopReason === "length" } satisfies AnswerError);
  }
  const text = answer.content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const bare = withoutThoughts(text, { mayQuote: hasThoughtMarker(prompt) });
  if (bare || !text) return bare;
  throw Object.assign(new Error("its answer could not be told from its thoughts"), {
    badAnswer: true,
  } satisfies AnswerError);
}
