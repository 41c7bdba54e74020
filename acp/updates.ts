// What happens in a session, as updates for the client.
import { randomUUID } from "node:crypto";
import type { PlanEntry } from "@agentclientprotocol/sdk";
import type { AgentSession, AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { duration, fenced, oneLine } from "../lib/base/text.ts";
import type { Goal } from "../lib/domain/goal.ts";
import type { Item } from "../lib/work/activity/item.ts";
import { ToolCalls, textContent } from "./calls.ts";
import type { ClientChannel } from "./client-channel.ts";
import { COMPACTED, showCustom } from "./history.ts";

export class Updates {
  readonly calls: ToolCalls;
  readonly #channel: ClientChannel;
  readonly #runs = new Map<Item, { toolCallId: string; rows: string }>();
  #messageId = randomUUID();
  #sentText = false;
  #plan = "[]";

  constructor(channel: ClientChannel, cwd: string) {
    this.#channel = channel;
    this.calls = new ToolCalls(cwd, (update) => channel.send(update));
  }

  event(event: AgentSessionEvent): void {
    const channel = this.#channel;
    if (event.type === "message_start") {
      this.#messageId = randomUUID();
      this.#sentText = false;
    } else if (event.type === "message_update") {
      const step = event.assistantMessageEvent;
      if ((step.type !== "text_delta" && step.type !== "thinking_delta") || !step.delta) return;
      this.#sentText ||= step.type === "text_delta";
      const sessionUpdate = step.type === "text_delta" ? "agent_message_chunk" : "agent_thought_chunk";
      channel.send({ sessionUpdate, messageId: this.#messageId, content: { type: "text", text: step.delta } });
    } else if (event.type === "message_end" && event.message.role === "assistant" && !this.#sentText) {
      // Some gateways give an answer whole, with no deltas.
      const text = event.message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
      if (text)
        channel.send({
          sessionUpdate: "agent_message_chunk",
          messageId: this.#messageId,
          content: { type: "text", text },
        });
    } else if (event.type === "message_end" && event.message.role === "custom") {
      showCustom(event.message, (update) => channel.send(update));
    } else if (event.type === "entry_appended" && event.entry.type === "custom_message") {
      showCustom(event.entry, (update) => channel.send(update));
    } else if (event.type === "tool_execution_start") this.calls.start(event.toolCallId, event.toolName, event.args);
    else if (event.type === "tool_execution_update") this.calls.progress(event.toolCallId, event.partialResult);
    else if (event.type === "tool_execution_end") this.calls.end(event.toolCallId, event.result, event.isError);
    else if (event.type === "agent_settled") this.calls.abandon();
    else if (event.type === "session_info_changed") this.title(event.name);
    else if (event.type === "auto_retry_start") {
      channel.say(
        `The model call failed: ${oneLine(event.errorMessage)}\nRetry ${event.attempt} of ${event.maxAttempts}.`,
      );
    } else if (event.type === "compaction_end" && !event.aborted) {
      if (event.result) channel.say(COMPACTED);
      else if (event.errorMessage && event.reason !== "manual") channel.say(`Error: ${event.errorMessage}`);
    }
  }

  title(text: string | undefined): void {
    this.#channel.send({ sessionUpdate: "session_info_update", title: text ? oneLine(text, 100) : null });
  }

  usage(session: AgentSession): void {
    const context = session.getContextUsage();
    // Unknown from a compaction until the next answer.
    if (typeof context?.tokens !== "number") return;
    const cost = { amount: session.getSessionStats().cost, currency: "USD" };
    this.#channel.send({
      sessionUpdate: "usage_update",
      used: Math.round(context.tokens),
      size: context.contextWindow,
      cost,
    });
  }

  /** A goal without steps is its own one step. */
  plan(goal: Goal | null | undefined, { again = false } = {}): void {
    const steps =
      goal && goal.steps.length === 0
        ? [{ text: goal.objective, done: goal.status === "complete" }]
        : (goal?.steps ?? []);
    const current = goal?.status === "active" ? steps.find(({ done }) => !done) : undefined;
    const entries = steps.map(
      (step): PlanEntry => ({
        content: oneLine(step.text, 500),
        priority: "medium",
        status: step.done ? "completed" : step === current ? "in_progress" : "pending",
      }),
    );
    const plan = JSON.stringify(entries);
    if (plan !== this.#plan || (again && goal)) this.#channel.send({ sessionUpdate: "plan", entries });
    this.#plan = plan;
  }

  /** Each run of lanes is one row, which lists the lanes at work. */
  lanes(items: Item[]): void {
    for (const [run, { toolCallId }] of this.#runs) {
      if (items.includes(run)) continue;
      this.#runs.delete(run);
      const content = [textContent(`Ended after ${duration(Date.now() - run.startedAt)}.`)];
      this.#channel.send({ sessionUpdate: "tool_call_update", toolCallId, status: "completed", content });
    }
    for (const run of items.filter(({ kind }) => kind === "run")) {
      const lanes = items.filter(({ parent }) => parent === run);
      const rows = [
        run.detail,
        ...lanes.map(({ title, stalled, detail }) => `${title}: ${stalled ? "stalled, " : ""}${detail}`),
      ]
        .map((row) => oneLine(row))
        .filter(Boolean)
        .join("\n");
      const shown = this.#runs.get(run);
      if (shown?.rows === rows) continue;
      const row = { toolCallId: shown?.toolCallId ?? randomUUID(), content: rows ? [textContent(fenced(rows))] : [] };
      this.#runs.set(run, { toolCallId: row.toolCallId, rows });
      if (shown) this.#channel.send({ sessionUpdate: "tool_call_update", ...row });
      else
        this.#channel.send({
          sessionUpdate: "tool_call",
          ...row,
          title: oneLine(run.title),
          kind: "think",
          status: "in_progress",
        });
    }
  }
}
