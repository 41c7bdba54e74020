// What happens around each request of a pi lane: the shared text is marked, and a provider's Retry-After is obeyed.
import { setTimeout as sleep } from "node:timers/promises";
import type { StreamFn } from "@earendil-works/pi-agent-core";
import {
  type AssistantMessageEvent,
  type AssistantMessageEventStream,
  createAssistantMessageEventStream,
} from "@earendil-works/pi-ai";
import { isRecord } from "../../base/schema.ts";
import { duration, oneLine } from "../../base/text.ts";
import { isOutOfCredit } from "../../host/provider-errors.ts";
import { keepsSocket, keepsThread } from "../../host/request-identity.ts";
import type { ModelChoice } from "../models/resolve.ts";
import { markSharedBlock, splitFirstMessage } from "./cache-marks.ts";
import { digest } from "./digest.ts";
import { rateLimitOf, waitAskedBy } from "./rate-limit.ts";
import type { LaneHost } from "./types.ts";

/** `blocks` are the texts of the first message, the shared one first. */
export function withSharedText(send: StreamFn, blocks: string[], { runtime }: ModelChoice): StreamFn {
  const key = digest(blocks[0]);
  return (target, context, options) => {
    const { compat = {} } = target;
    const explicit = "supportsExplicitPromptCacheMode" in compat && compat.supportsExplicitPromptCacheMode === true;
    // A ChatGPT login refuses OpenAI's newer cache fields.
    const breakpoint = explicit && !runtime.isUsingOAuth(target.provider);
    const messages = splitFirstMessage(context.messages, blocks);
    if (!messages) return send(target, context, options);
    const onPayload = (payload: unknown): unknown => {
      markSharedBlock(payload, key, { breakpoint });
      return options?.onPayload?.(payload, target);
    };
    return send(target, { ...context, messages }, { ...options, onPayload });
  };
}

/** Sends the conversation's session id in place of the lane's, unless the id keys a thread or a socket. */
export function withSessionId(send: StreamFn, sessionId: string): StreamFn {
  return (model, context, options) => {
    if (keepsThread(model) || keepsSocket(model)) return send(model, context, options);
    const onPayload = (payload: unknown): unknown => {
      // Too many requests under one cache key spill to machines that have no cache.
      if (isRecord(payload) && payload.prompt_cache_key) payload.prompt_cache_key = options?.sessionId;
      return options?.onPayload?.(payload, model);
    };
    return send(model, context, { ...options, sessionId, onPayload });
  };
}

/** A refused request is sent again after the wait. pi never sees the refusal, so it uses none of its retries. */
export function withRateLimit(send: StreamFn, host: LaneHost): StreamFn {
  return async (model, context, options) => {
    const limit = rateLimitOf(host.dock, model.provider);
    const signal = options?.signal ?? host.signal;
    for (;;) {
      await waitForProvider(model.provider, host, signal);
      let waitMs: number | undefined;
      const stream = await send(model, context, {
        ...options,
        // The provider client's own retries would go out while the other lanes wait.
        maxRetries: 0,
        onResponse(response, asked) {
          waitMs = waitAskedBy(response);
          return options?.onResponse?.(response, asked);
        },
      });
      const { value: first } = await stream[Symbol.asyncIterator]().next();
      if (first?.type !== "error") limit.answered();
      if (first?.type !== "error" || waitMs === undefined || isOutOfCredit(first.error)) {
        return forwardStream(first, stream, host);
      }
      const said = oneLine(first.error.errorMessage ?? "", 300);
      host.log(`${model.provider} asks for a wait of ${duration(waitMs)}: ${said}`);
      if (host.givenUp.has(model.provider)) continue;
      const reason = limit.refused(waitMs);
      if (reason) host.givenUp.set(model.provider, `rate limited: ${model.provider} ${reason} (${said})`);
    }
  };
}

/** Returns when a request may go out. It throws if the lane is stopped, or its run has given up on the provider. */
async function waitForProvider(provider: string, host: LaneHost, signal: AbortSignal): Promise<void> {
  const limit = rateLimitOf(host.dock, provider);
  try {
    for (;;) {
      const cause = host.givenUp.get(provider);
      if (cause) host.fail(cause);
      host.signal.throwIfAborted();
      signal.throwIfAborted();
      const { leftMs } = limit;
      if (leftMs === 0) return;
      host.pause(`rate limited by ${provider}, waiting ${duration(Math.ceil(leftMs / 1000) * 1000)}`);
      await sleep(Math.min(leftMs, 1000), undefined, { signal });
    }
  } finally {
    host.resume();
  }
}

/** The whole of a stream whose first event has been read. */
function forwardStream(
  first: AssistantMessageEvent | undefined,
  rest: AssistantMessageEventStream,
  host: LaneHost,
): AssistantMessageEventStream {
  const whole = createAssistantMessageEventStream();
  const push = (event: AssistantMessageEvent): void => {
    // Some providers send the headers, which make `start`, before they have read the prompt.
    if (event.type !== "start") host.responseBegan();
    // Most providers report usage at the end, so a response that breaks off has none.
    const brokeOff = event.type === "error" && (event !== first || event.reason === "aborted");
    if (brokeOff && event.error.usage.totalTokens === 0) host.markSpendUnknown();
    whole.push(event);
  };
  void (async () => {
    if (first) push(first);
    for await (const event of rest) push(event);
    whole.end(await rest.result());
  })();
  return whole;
}
