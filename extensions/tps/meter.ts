import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import { say } from "../../lib/ui/presenter.ts";
import help from "./help.json" with { type: "json" };
import { type Mode, NEXT, parseMode, savedMode, saveMode } from "./mode.ts";
import { type Forms, Speed } from "./speed.ts";

const SAMPLE_MS = 250;

const MEANING: Record<Mode, string> = {
  live: "an estimate while text streams, then the average",
  final: "the average after each answer",
  off: "nothing is shown",
};

export class Meter {
  readonly #dock: Dock;
  #mode: Mode = "live";
  #speed: Speed | undefined;
  #last: Forms | undefined;
  #problem = "";
  #stopSampling = (): void => {};

  constructor(dock: Dock) {
    this.#dock = dock;
    if (dock.ctx.hasUI) this.#listen();
  }

  /** Before each run, so that a change made in another pi shows here too. */
  readMode(): void {
    try {
      this.#setMode(savedMode());
    } catch (error) {
      if (this.#problem !== messageOf(error)) void say(this.#dock.ctx, messageOf(error), "warning");
      this.#problem = messageOf(error);
    }
  }

  async command(args: string, ctx: ExtensionContext): Promise<void> {
    const wanted = parseMode(args);
    if (!wanted && args.trim()) {
      throw usageError(help.tps, `"${oneLine(args, 40)}" is no mode of the speed meter.`);
    }
    const saved = await this.#dock.hold(saveMode(wanted)).catch((error: Error) => error);
    if (this.#dock.closing.aborted) return;
    this.#setMode(typeof saved === "string" ? saved : (wanted ?? NEXT[this.#mode]));
    if (typeof saved === "string") return say(ctx, `Speed meter ${saved}: ${MEANING[saved]}.`);
    throw new Error(`Speed meter ${this.#mode}, for this conversation only. ${saved.message}`, { cause: saved });
  }

  #listen(): void {
    const { pi } = this.#dock;
    this.#dock.closing.addEventListener("abort", () => this.#stopSampling());
    pi.on("turn_start", () => {
      this.#speed = new Speed(performance.now());
      this.#sampleNextToken();
    });
    // This event is closer to the sending of the request than the turn's start, but not every provider fires it.
    pi.on("before_provider_request", () => {
      if (this.#speed && !this.#speed.streaming) this.#speed = new Speed(performance.now());
    });
    pi.on("message_end", ({ message }) => {
      if (message.role !== "assistant") return;
      this.#stopSampling();
      this.#last = this.#speed?.end(message, performance.now()) ?? this.#last;
      this.#speed = undefined;
      this.#showLast();
    });
  }

  /** Listens for one token and then unsubscribes for a while, so that a faster model does not cost us more work. */
  #sampleNextToken(): void {
    this.#stopSampling();
    if (this.#dock.closing.aborted) return;
    this.#stopSampling = this.#dock.pi.on("message_update", ({ assistantMessageEvent: event }) => {
      if (!("delta" in event) || event.delta === "") return;
      this.#stopSampling();
      const estimate = this.#speed?.sample(event.partial.content, performance.now());
      if (estimate && this.#mode === "live") setStatus(this.#dock, "tps", ...estimate);
      const timer = setTimeout(() => this.#sampleNextToken(), SAMPLE_MS).unref();
      this.#stopSampling = () => clearTimeout(timer);
    });
  }

  #setMode(mode: Mode): void {
    this.#mode = mode;
    this.#showLast();
  }

  #showLast(): void {
    if (this.#last && this.#mode !== "off") setStatus(this.#dock, "tps", ...this.#last);
    else setStatus(this.#dock, "tps", undefined);
  }
}

export function meterOf(dock: Dock): Meter {
  return dock.service("tps", () => new Meter(dock));
}
