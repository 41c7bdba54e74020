// One thread's connection to the client: it sends updates, and asks questions.
import { randomUUID } from "node:crypto";
import type {
  AgentContext,
  ClientCapabilities,
  CreateElicitationRequest,
  ElicitationSchema,
  PermissionOption,
  RequestPermissionRequest,
  SessionUpdate,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { fenced, messageOf, oneLine, stripControls } from "../lib/base/text.ts";
import type { FormValues } from "../lib/ui/editor.ts";
import { log } from "./log.ts";

export type Option = Omit<PermissionOption, "optionId">;

export class ClientChannel {
  readonly hasForms: boolean;
  unshown = 0;
  /** Resolves when a question has to wait for `open`. */
  readonly wanted = Promise.withResolvers<void>();
  /**
   * While this is true, new questions are answered as dismissed without being shown, since a cancelled command may
   * still ask its next one.
   */
  isCancelled = (): boolean => false;
  readonly #id: string;
  readonly #client: AgentContext;
  readonly #opened = Promise.withResolvers<void>();
  /**
   * Updates wait here until `open`, since a client knows a thread only once we have answered the request that opened
   * it.
   */
  #held: SessionUpdate[] | undefined = [];
  #questions = new AbortController();

  constructor(id: string, client: AgentContext, capabilities: ClientCapabilities) {
    this.#id = id;
    this.#client = client;
    this.hasForms = Boolean(capabilities.elicitation?.form);
  }

  open(): void {
    for (const update of this.#held ?? []) this.sendNow(update);
    this.#held = undefined;
    this.#opened.resolve();
  }

  send(update: SessionUpdate): void {
    if (this.#held) this.#held.push(update);
    else this.sendNow(update);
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
    const options = offered.map((option, index) => ({ ...option, optionId: String(index) }));
    return this.#ask(toolCall.title ?? "", signal, async (cancellationSignal) => {
      const request: RequestPermissionRequest = { sessionId: this.#id, toolCall, options };
      const { outcome } = await this.#client.request("session/request_permission", request, { cancellationSignal });
      if (outcome.outcome !== "selected") return undefined;
      const index = options.findIndex(({ optionId }) => optionId === outcome.optionId);
      if (index === -1)
        throw new Error(`the client answered "${oneLine(outcome.optionId, 40)}", which was not offered`);
      return index;
    });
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
      return await Promise.race([
        withdrawn,
        this.#opened.promise.then(() => (cancel.aborted ? undefined : request(cancel))),
      ]);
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

/** Plain text, such that Markdown keeps its lines and columns and hides none of it. */
export function asMarkdown(given: string): string {
  const text = stripControls(given).trimEnd();
  if (/^[ \t]|\S {2,}\S|```/m.test(text)) return fenced(text);
  const escaped = text.replace(/`[^`\n]*`|[<*\\]|_(?=_)|(?<=_)_|\](?=\()/g, (it) => (it.length > 1 ? it : `\\${it}`));
  return escaped.replace(/(?<=.)\n(?=.)/g, "  \n");
}
