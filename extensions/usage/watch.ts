// Keeps the active provider's meter in the footer.

import type { Dock } from "../../lib/session/dock.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import { codexEvent } from "./limits.ts";
import { type Meters, metersOf } from "./meters.ts";
import type { ProviderId } from "./provider-id.ts";
import { PROVIDERS } from "./providers.ts";
import { footerForms } from "./report.ts";

/** An idle pi sends no request. At this interval it only reads what other pi processes have put in the cache. */
const REREAD_MS = 30_000;

export class Watch {
  readonly #dock: Dock;
  readonly #meters: Meters;
  #active: ProviderId | undefined;
  #stops: (() => void)[] = [];

  constructor(dock: Dock) {
    this.#dock = dock;
    this.#meters = metersOf(dock);
    this.#meters.onChange = () => this.#show();
    dock.closing.addEventListener("abort", () => this.#stop());
  }

  follow(id: ProviderId | undefined): void {
    this.#stop();
    this.#active = id;
    this.#show();
    if (!id || this.#dock.closing.aborted) return;
    const { pi } = this.#dock;
    const meters = this.#meters;
    const refresh = (): void => void meters.refresh(id).then(() => this.#show());
    const timer = setInterval(() => this.#show(), REREAD_MS).unref();
    this.#stops = [
      () => clearInterval(timer),
      pi.on("agent_end", refresh),
      pi.on("after_provider_response", ({ headers }) =>
        meters.recordFromResponse(id, (known) => PROVIDERS[id].fromHeaders(headers, known)),
      ),
    ];
    // Codex tries a WebSocket first, which has no response headers.
    if (id === "openai-codex") {
      this.#stops.push(
        pi.on("provider_stream_event", ({ data }) => meters.recordFromResponse(id, () => codexEvent(data))),
      );
    }
    refresh();
  }

  #stop(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }

  #show(): void {
    const modelId = this.#dock.closing.aborted ? undefined : this.#dock.ctx.model?.id;
    const [text, ...shorter] = this.#active ? footerForms(this.#meters.read(this.#active), Date.now(), modelId) : [];
    setStatus(this.#dock, "usage", text, ...shorter);
  }
}

export function watchOf(dock: Dock): Watch {
  return dock.service("usage-watch", () => new Watch(dock));
}
