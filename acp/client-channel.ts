// One thread's connection to the client: it sends updates, and asks questions.
import { randomUUID } from "node:crypto";
import type {
  AgentContext,
  ClientCapabilities,
  CreateElicitationRequest,
  ElicitationSchema,
  RequestPermissionRequest,
  SessionUpdate,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { count, messageOf, oneLine } from "../lib/base/text.ts";
import type { FormValues } from "../lib/ui/editor.ts";
import { askByKind, type Option } from "./by-kind.ts";
import { log } from "./log.ts";
import { asMarkdown } from "./markdown.ts";

export interface ClientTraits {
  capabilities: ClientCapabilities;
  /** See by-kind.ts. Such a client also drops the messages and calls that come between prompts. */
  byKind: boolean;
}

const SHOWN_IN_CHAT = /^(agent_|tool_call|plan$)/;
const MAX_MISSED = 10_000;

export class ClientChannel {
  readonly hasForms: boolean;
  readonly byKind: boolean;
  unshown = 0;
  /** Resolves when a question has to wait for a prompt. */
  readonly wanted = Promise.withResolvers<void>();
  /**
   * While this is true, new questions are answered as dismissed without being shown, since a cancelled command may
   * still ask its next one.
   */
  isCancelled = (): boolean => false;
  readonly #id: string;
  readonly #client: AgentContext;
  /** Resolves when a prompt begins, and is replaced when the last one ends. */
  #prompted = Promise.withResolvers<void>();
  #prompts = 0;
  /** What waits for the next prompt, and how many more updates there were no room for. */
  #missed: SessionUpdate[] = [];
  #dropped = 0;
  /**
   * Updates wait here until `open`, since a client knows a thread only once we have answered the request that opened
   * it.
   */
  #held: SessionUpdate[] | undefined = [];
  #questions = new AbortController();

  constructor(id: string, client: AgentContext, { capabilities, byKind }: ClientTraits) {
    this.byKind = byKind;
    this.#id = id;
    this.#client = client;
    this.hasForms = Boolean(capabilities.elicitation?.form);
  }

  open(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const update of held) this.send(update);
  }

  /** Questions are sent only while a prompt is open, since a client need not show one at another time. */
  async duringPrompt<T>(work: () => Promise<T>): Promise<T> {
    this.#prompts++;
    for (const update of this.#missed.splice(0)) this.send(update);
    if (this.#dropped > 0) this.say(`${count(this.#dropped, "update")} left out. Load the thread to see it all.`);
    this.#dropped = 0;
    this.#prompted.resolve();
    try {
      return await work();
    } finally {
      if (--this.#prompts === 0) this.#prompted = Promise.withResolvers();
    }
  }

  send(update: SessionUpdate): void {
    if (this.#held) this.#held.push(update);
    else if (!this.byKind || this.#prompts > 0 || !SHOWN_IN_CHAT.test(update.sessionUpdate)) this.sendNow(update);
    else if (this.#missed.length < MAX_MISSED) this.#missed.push(update);
    else this.#dropped++;
  }

  /** For history, which precedes the answer to `session/load`. */
  sendNow(update: SessionUpdate): void {
    // It fails only when the client is gone, and then the process is ending.
    this.#client.notify("session/update", { sessionId: this.#id, update }).catch(() => {});
  }

  /** Shows plain text as a message of its own. */
  say(text: string): void {
    this.send(ownMessage(asMarkdown(text)));
  }

  /** Aborts at the next `withdraw`. */
  get withdrawn(): AbortSignal {
    return this.#questions.signal;
  }

  /** Withdraws every open question. */
  withdraw(): void {
    this.#questions.abort();
    this.#questions = new AbortController();
  }

  /** The index of the option that the user took. */
  permission(toolCall: ToolCallUpdate, offered: Option[], signal?: AbortSignal): Promise<number | undefined> {
    const request = (call: ToolCallUpdate, some: Option[]): Promise<number | undefined> =>
      this.#ask(toolCall.title ?? "", signal, (cancel) => this.#requestPermission(call, some, cancel));
    if (!this.byKind) return request(toolCall, offered);
    return askByKind(toolCall, offered, request, (markdown) => this.send(ownMessage(markdown)));
  }

  async #requestPermission(
    toolCall: ToolCallUpdate,
    offered: Option[],
    cancellationSignal: AbortSignal,
  ): Promise<number | undefined> {
    const options = offered.map((option, index) => ({ ...option, optionId: String(index) }));
    const request: RequestPermissionRequest = { sessionId: this.#id, toolCall, options };
    const { outcome } = await this.#client.request("session/request_permission", request, { cancellationSignal });
    if (outcome.outcome !== "selected") return undefined;
    const index = options.findIndex(({ optionId }) => optionId === outcome.optionId);
    if (index === -1) throw new Error(`the client answered "${oneLine(outcome.optionId, 40)}", which was not offered`);
    return index;
  }

  /**
   * Asks a question that belongs to none of the model's tool calls. The protocol needs a call, so this adds a row for
   * one.
   */
  async question(
    about: Omit<ToolCallUpdate, "toolCallId"> & { title: string },
    options: Option[],
    signal?: AbortSignal,
  ): Promise<number | undefined> {
    if (this.isCancelled()) return undefined;
    const toolCallId = randomUUID();
    const { title, content, locations, kind, rawInput } = about;
    const row = {
      toolCallId,
      title,
      rawInput,
      kind: kind ?? "other",
      content: content ?? [],
      locations: locations ?? [],
    };
    this.send({ sessionUpdate: "tool_call", ...row, status: "pending" });
    const index = await this.permission({ ...row, status: "pending" }, options, signal);
    const status = options[index ?? -1]?.kind.startsWith("allow") ? "completed" : "failed";
    this.send({ sessionUpdate: "tool_call_update", toolCallId, status });
    return index;
  }

  form(message: string, schema: ElicitationSchema, signal?: AbortSignal): Promise<FormValues | undefined> {
    return this.#ask(message, signal, async (cancellationSignal) => {
      if (!this.hasForms) throw new Error("this editor has no forms to type in");
      const request: CreateElicitationRequest = {
        sessionId: this.#id,
        mode: "form",
        message,
        requestedSchema: { type: "object", ...schema },
      };
      const answer = await this.#client.request("elicitation/create", request, { cancellationSignal });
      return answer.action === "accept" ? ((answer.content ?? {}) as FormValues) : undefined;
    });
  }

  /** Does not wait for a client to confirm that a question was withdrawn. */
  async #ask<T>(
    title: string,
    signal: AbortSignal | undefined,
    request: (signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const cancel = AbortSignal.any([this.#questions.signal, ...(signal ? [signal] : [])]);
    if (cancel.aborted || this.isCancelled()) return undefined;
    const { promise: withdrawn, resolve } = Promise.withResolvers<undefined>();
    const giveUp = (): void => resolve(undefined);
    cancel.addEventListener("abort", giveUp);
    this.wanted.resolve();
    try {
      for (;;) {
        if (this.#prompts === 0 && !this.byKind)
          this.say(`A question waits for your next message: ${oneLine(title, 80)}`);
        while (this.#prompts === 0 && !cancel.aborted) await Promise.race([withdrawn, this.#prompted.promise]);
        if (cancel.aborted) return undefined;
        const askedIn = this.#prompted;
        const answer = await Promise.race([withdrawn, request(cancel)]);
        // When a prompt ends, such a client dismisses the questions that are open, though the user has not.
        if (answer !== undefined || !this.byKind || askedIn === this.#prompted) return answer;
      }
    } catch (error) {
      if (cancel.aborted) return undefined;
      this.unshown++;
      log(`A question was not shown: ${messageOf(error)}`);
      this.say(`"${oneLine(title, 80)}" was never shown: ${oneLine(messageOf(error))}. pi can ask it in a terminal.`);
      return undefined;
    } finally {
      cancel.removeEventListener("abort", giveUp);
    }
  }
}

/** Markdown that is not the model's. The blank lines part it from its neighbours where a client joins all chunks. */
export function ownMessage(markdown: string): SessionUpdate {
  const content = { type: "text" as const, text: `\n\n${markdown}\n\n` };
  return { sessionUpdate: "agent_message_chunk", messageId: randomUUID(), content };
}
