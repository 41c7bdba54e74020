// A scripted model behind a stand-in for Anthropic's Messages API on loopback, which refuses and bills by its rules.
import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { type Block, blocksOf, type Input, type MessagesBody, PromptCache, tokensIn } from "./anthropic-cache.ts";
import { checkMessages, signatureOf } from "./anthropic-rules.ts";
import { writeFiles } from "./home.ts";
import { describeRequest, type ModelRequest, type Reply, type Script } from "./model.ts";
import { type Limits, type StrictModel, serve } from "./provider-rules.ts";

/** Dollars for a million tokens. */
const COST = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const HOUR_WRITE_COST = 6;
const MAX_BYTES = 32_000_000;

export interface Bill extends Input {
  request: ModelRequest;
  output: number;
  dollars: number;
}

export interface ScriptedAnthropic extends StrictModel {
  /** One for each request that was answered. */
  bills: Bill[];
}

/** A response begins when the script gives its reply. */
export async function startAnthropic(
  script: Script,
  { maxBytes = MAX_BYTES }: Limits = {},
): Promise<ScriptedAnthropic> {
  const bills: Bill[] = [];
  const cache = new PromptCache();
  const answer = async (request: ModelRequest): Promise<{ type: string }[] | Reply> => {
    const body: MessagesBody = JSON.parse(request.raw);
    checkMessages(body);
    const { input, begin } = cache.take(body);
    const given = await script(request);
    const reply = typeof given === "string" ? { text: given } : given;
    if (reply.silent || reply.status) return reply;
    const bill = billOf(request, input, reply.usage?.output ?? tokensIn(JSON.stringify(reply)));
    bills.push(bill);
    begin();
    return eventsOf(reply, bill, body);
  };
  return { ...(await serve({ read: readRequest, answer }, maxBytes)), bills };
}

/** Makes the stand-in a home's `scripted/model`. pi takes a key with `sk-ant-oat` in it for a subscription login. */
export function useAnthropic(agentDir: string, baseUrl: string, apiKey = "scripted"): void {
  const models = [{ id: "model", cost: COST, contextWindow: 200_000 }];
  const scripted = { baseUrl, api: "anthropic-messages", apiKey, models };
  writeFiles(agentDir, { "models.json": JSON.stringify({ providers: { scripted } }) });
}

function readRequest(raw: string, headers: IncomingHttpHeaders): ModelRequest {
  const { model, system, messages, tools = [] }: MessagesBody = JSON.parse(raw);
  const textOf = (content?: string | Block[]): string =>
    blocksOf(content)
      .flatMap(({ text }) => text ?? [])
      .join("\n");
  // A script sees each tool result as a message, as it does by the other API.
  const sent = [{ role: "system", content: system }, ...messages].flatMap(({ role, content }) => {
    const results = blocksOf(content).filter(({ type }) => type === "tool_result");
    const rest = results.length > 0 && !textOf(content) ? [] : [{ role, text: textOf(content) }];
    return [...results.map((result) => ({ role: "tool", text: textOf(result.content) })), ...rest];
  });
  return describeRequest({ model, sent, tools: tools.map(({ name = "" }) => name), headers, raw });
}

function billOf(request: ModelRequest, input: Input, output: number): Bill {
  const { fresh, read, written, writtenForAnHour } = input;
  const writing = (written - writtenForAnHour) * COST.cacheWrite + writtenForAnHour * HOUR_WRITE_COST;
  const dollars = (fresh * COST.input + read * COST.cacheRead + writing + output * COST.output) / 1e6;
  return { ...input, request, output, dollars };
}

function eventsOf({ thinking, text, calls = [], finish }: Reply, bill: Bill, body: MessagesBody): { type: string }[] {
  const thought = (thinking: string): { start: object; deltas: object[] } => ({
    start: { type: "thinking", thinking: "" },
    deltas: [
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: signatureOf(thinking, body.messages) },
    ],
  });
  const blocks = [
    ...(thinking ? [thought(thinking)] : []),
    ...(text ? [{ start: { type: "text", text: "" }, deltas: [{ type: "text_delta", text }] }] : []),
    ...calls.map(([name, args]) => ({
      start: { type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} },
      deltas: [{ type: "input_json_delta", partial_json: JSON.stringify(args) }],
    })),
  ];
  const usage = {
    input_tokens: bill.fresh,
    cache_read_input_tokens: bill.read,
    cache_creation_input_tokens: bill.written,
    output_tokens: bill.output,
  };
  const message = { id: `msg_${randomUUID()}`, role: "assistant", model: bill.request.model, content: [], usage };
  const events = [
    { type: "message_start", message },
    ...blocks.flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: finish ?? (calls.length > 0 ? "tool_use" : "end_turn") }, usage },
    { type: "message_stop" },
  ];
  return events;
}
