// What every model request has in common, the conversation's own and nested ones: our headers, and one bill.

import type { Usage } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { loader } from "../../base/lazy.ts";
import type { Dock } from "../../session/dock.ts";

const load = loader<{ "image-requests": typeof import("./image-requests.ts") }>(import.meta.url);

type Headers = Record<string, string | null>;

interface Destination {
  provider: string;
  baseUrl: string;
}

/** Changes a request's headers in place. */
export type HeaderRule = (headers: Headers, model: Destination | undefined) => void;

export interface Charge {
  provider: string;
  model: string;
  usage: Usage;
}

export class ModelCalls {
  readonly #dock: Dock;
  readonly #headerRules: HeaderRule[] = [];
  /** Each is called just before a request is sent, and may still abort it by the request's own signal. */
  readonly beforeRequest = new Set<() => void>();

  constructor(dock: Dock) {
    this.#dock = dock;
    this.watch(dock.pi);
  }

  addHeaders(rule: HeaderRule): void {
    this.#headerRules.push(rule);
  }

  /** Gives a session's requests our headers, and keeps them within the provider's image limits: the conversation's, or a lane's. */
  watch(pi: ExtensionAPI): void {
    pi.on("before_provider_headers", (event, ctx) => void this.withOurHeaders(event.headers, ctx.model));
    let hadImages = false;
    pi.on("context_with_system", async ({ messages }, { model }) => {
      const parts = (message: (typeof messages)[number]): unknown => "content" in message && message.content;
      if (!messages.map(parts).some((it) => Array.isArray(it) && it.some((part) => part.type === "image"))) return;
      const { applyImageLimits, resendWithFewerImages } = await load("image-requests");
      if (!hadImages) resendWithFewerImages(pi);
      hadImages = true;
      return { messages: applyImageLimits(messages, model?.inputLimits) };
    });
  }

  withOurHeaders(headers: Headers, model: Destination | undefined): Headers {
    for (const listener of this.beforeRequest) listener();
    for (const rule of this.#headerRules) rule(headers, model);
    return headers;
  }

  /** Adds a nested request to pi's session total, under the feature that made it. */
  bill(source: string, charge: Charge, note?: string): void {
    if (charge.usage.totalTokens > 0) this.#dock.pi.appendUsage({ kind: source, ...charge, note });
  }
}

export function modelCallsOf(dock: Dock): ModelCalls {
  return dock.service("model-calls", () => new ModelCalls(dock));
}
