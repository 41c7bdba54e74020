// One prompt's run in a session, from its text to its stop reason.
import { setTimeout as sleep } from "node:timers/promises";
import { RequestError, type StopReason } from "@agentclientprotocol/sdk";
import { type AssistantMessage, isContextOverflow } from "@earendil-works/pi-ai";
import { messageOf, oneLine } from "../lib/base/text.ts";
import { goalOn } from "../lib/domain/goal.ts";
import { watchPrompts } from "../lib/host/prompts.ts";
import { isTooLarge } from "../lib/host/provider-errors.ts";
import { turnLimitOf } from "../lib/session/turn-limit.ts";
import { activityOf } from "../lib/work/activity/activity.ts";
import { invalidParams, loginErrorOf, noModelError } from "./errors.ts";
import type { Prompt } from "./prompt.ts";
import type { LiveSession } from "./session.ts";

/** How long a cancelled prompt waits for its work's last updates. */
const WIND_DOWN_MS = 3000;
const GOAL_POLL_MS = 250;
const REFUSALS = /^(refusal|content_filter|safety|prohibited_content)$/i;

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener("abort", () => resolve())));
}

export class Turns {
  readonly #live: LiveSession;
  /**
   * The prompts under way, both the client's and those that extensions send. pi reports itself idle while it prepares
   * one.
   */
  readonly #prompts = new Set<Promise<unknown>>();
  /** Those of them that were cancelled. pi would still start the run of one that it is preparing. */
  readonly #cancelled = new Set<Promise<unknown>>();
  #answer: AssistantMessage | undefined;
  /** Whether a model call of this prompt has succeeded. */
  #hasAnswered = false;
  #since: number | undefined;
  #prompting = false;

  constructor(live: LiveSession, say: (text: string) => void) {
    this.#live = live;
    const { session } = live;
    watchPrompts(session, (prompt) => {
      const work = prompt.finally(() => {
        this.#prompts.delete(work);
        this.#cancelled.delete(work);
      });
      this.#prompts.add(work);
      return work;
    });
    session.subscribe((event) => {
      if (event.type === "agent_start") {
        this.#since ??= Date.now();
        if (this.#cancelled.size > 0) void session.abort();
      } else if (event.type === "message_end" && event.message.role === "assistant") {
        this.#answer = event.message;
        this.#hasAnswered ||= event.message.stopReason !== "error";
      } else if (event.type === "agent_settled" && !this.#prompting) {
        // A run that a background result started has no request to report its failure on, so the error is sent as a
        // message.
        if (this.#answer?.stopReason === "error") say(`Error: ${failureOf(this.#answer)}`);
        this.#answer = this.#since = undefined;
      }
    });
  }

  /** Whether cancelled work has yet to end. */
  get isCancelled(): boolean {
    return this.#cancelled.size > 0;
  }

  /** `isFollowed` tells whether another prompt waits for this one. */
  async run(prompt: Prompt, signal: AbortSignal, isFollowed: () => boolean): Promise<StopReason> {
    const { session } = this.#live;
    if (this.#cancelled.size > 0 || session.isCompacting) await Promise.race([session.waitForIdle(), aborted(signal)]);
    if (signal.aborted) return "cancelled";
    for (const work of this.#cancelled) this.#prompts.delete(work);
    this.#cancelled.clear();
    const leaf = session.sessionManager.getLeafId();
    this.#answer = undefined;
    this.#hasAnswered = false;
    this.#since ??= Date.now();
    this.#prompting = true;
    try {
      const work = this.#work(prompt, signal).then(() => this.#waitUntilDone(signal, isFollowed));
      await Promise.race([work, aborted(signal).then(() => sleep(WIND_DOWN_MS, undefined, { ref: false }))]);
      return signal.aborted ? "cancelled" : await this.#stopReason(prompt, leaf);
    } catch (error) {
      if (signal.aborted) return "cancelled";
      throw (!(error instanceof RequestError) && loginErrorOf(messageOf(error))) || error;
    } finally {
      this.#prompting = false;
      this.#answer = this.#since = undefined;
    }
  }

  /** Ends the run and what it started. Servers, and the jobs of earlier prompts, go on. */
  cancel(): void {
    const { session, dock } = this.#live;
    for (const work of this.#prompts) this.#cancelled.add(work);
    session.clearQueue();
    void session.abort();
    activityOf(dock).interrupt(this.#since);
  }

  async attach(content: string): Promise<void> {
    const message = { customType: "drydock:attachment", content, display: false };
    if (content) await this.#live.session.sendCustomMessage(message, { triggerTurn: false });
  }

  async #work({ text, images, attached }: Prompt, signal: AbortSignal): Promise<void> {
    const { session } = this.#live;
    const [, name = "", rest] = /^\/(\S+) ?(.*)$/s.exec(text) ?? [];
    const isCommand = session.extensionRunner.getCommand(name) !== undefined;
    if (!isCommand && !(await hasModel(this.#live))) throw noModelError();
    if (signal.aborted) return;
    const compacts = name === "compact" && !isCommand;
    if (compacts) await session.compact(rest || undefined);
    await this.attach(attached);
    if (compacts) return;
    await session.prompt(text, {
      images: images.length > 0 ? images : undefined,
      source: "rpc",
      streamingBehavior: "steer",
    });
  }

  /** A goal that waits for a job keeps its prompt open: an editor has no Stop button outside one. */
  async #waitUntilDone(signal: AbortSignal, isFollowed: () => boolean): Promise<void> {
    const { session, dock } = this.#live;
    for (;;) {
      while (this.#prompts.size > 0 || !session.isIdle)
        await Promise.allSettled([...this.#prompts, session.waitForIdle()]);
      if (signal.aborted || dock.closing.aborted || isFollowed() || !activityOf(dock).pending) return;
      if (goalOn(session.sessionManager.getBranch())?.status !== "active") return;
      await sleep(GOAL_POLL_MS);
    }
  }

  async #stopReason(prompt: Prompt, leaf: string | null): Promise<StopReason> {
    const { session, dock } = this.#live;
    const answer = this.#answer;
    if (!answer || dock.closing.aborted) return "end_turn";
    if (turnLimitOf(dock).stopped) return "max_turn_requests";
    if (REFUSALS.test(answer.rawStopReason ?? "")) {
      // The protocol says that a refused prompt is left out of the next one.
      if (leaf) await session.navigateTree(leaf);
      return "refusal";
    }
    if (answer.stopReason === "error") {
      const login = loginErrorOf(answer.errorMessage ?? "");
      if (login) throw login;
      if (leaf && !this.#hasAnswered && wouldFailAgain(prompt, answer)) {
        await session.navigateTree(leaf);
        throw invalidParams(
          `${failureOf(answer)}\nThe prompt was taken out of the thread. Send less, or use /compact.`,
        );
      }
      throw new RequestError(-32603, failureOf(answer));
    }
    return answer.stopReason === "length" ? "max_tokens" : answer.stopReason === "aborted" ? "cancelled" : "end_turn";
  }
}

/** Whether the provider may have refused what the prompt holds, and so would refuse every later request with it. */
function wouldFailAgain({ images, attached }: Prompt, answer: AssistantMessage): boolean {
  const { errorMessage = "" } = answer;
  const status = /^(?:[\w -]+ \()?(4\d\d)\b/.exec(errorMessage)?.[1];
  if (isContextOverflow(answer) || isTooLarge(answer) || (status && /too (long|large)/i.test(errorMessage)))
    return true;
  return (status === "400" || status === "422") && (images.length > 0 || attached !== "");
}

function failureOf({ errorMessage }: AssistantMessage): string {
  return `The model call failed: ${oneLine(errorMessage ?? "no reason was given", 2000)}`;
}

/** Asks for the credentials as they are now, since the user may have just logged in. */
export async function hasModel({ session: { model, modelRuntime } }: LiveSession): Promise<boolean> {
  return (
    model !== undefined &&
    (modelRuntime.hasConfiguredAuth(model.provider) || (await modelRuntime.checkAuth(model.provider)) !== undefined)
  );
}
