// A scripted model behind a stand-in for Anthropic's Messages API on loopback, which bills by the rules of its cache.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { type Block, blocksOf, type Input, type MessagesBody, PromptCache, tokensIn } from "./anthropic-cache.ts";
import { writeFiles } from "./home.ts";
import { describeRequest, type ModelRequest, type Reply, type Script, type ScriptedModel } from "./model.ts";

/** Dollars for a million tokens. */
const COST = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const HOUR_WRITE_COST = 6;
const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export interface Bill extends Input {
  request: ModelRequest;
  output: number;
  dollars: number;
}

export interface ScriptedAnthropic extends ScriptedModel {
  /** One for each request that was answered. */
  bills: Bill[];
}

/** A response begins when the script gives its reply. */
export async function startAnthropic(script: Script): Promise<ScriptedAnthropic> {
  const requests: ModelRequest[] = [];
  const bills: Bill[] = [];
  const cache = new PromptCache();
  const server = createServer(async (incoming, response) => {
    try {
      const raw = await readText(incoming);
      const body: MessagesBody = JSON.parse(raw);
      const request = readRequest(body, raw, incoming.headers);
      requests.push(request);
      const { input, begin } = cache.take(body);
      const given = await script(request);
      const reply = typeof given === "string" ? { text: given } : given;
      if (reply.silent) return;
      if (reply.status) return refuse(response, reply);
      const bill = billOf(request, input, reply.usage?.output ?? tokensIn(JSON.stringify(reply)));
      bills.push(bill);
      begin();
      answer(response, reply, bill);
    } catch (error) {
      refuse(response, { text: String(error) });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, bills, close: () => server.close().closeAllConnections() };
}

/** Makes the stand-in a home's `scripted/model`. pi takes a key with `sk-ant-oat` in it for a subscription login. */
export function useAnthropic(agentDir: string, baseUrl: string, apiKey = "scripted"): void {
  const models = [{ id: "model", cost: COST, contextWindow: 200_000 }];
  const scripted = { baseUrl, api: "anthropic-messages", apiKey, models };
  writeFiles(agentDir, { "models.json": JSON.stringify({ providers: { scripted } }) });
}

function readRequest(
  { model, system, messages, tools = [] }: MessagesBody,
  raw: string,
  headers: IncomingHttpHeaders,
): ModelRequest {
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

function refuse(response: ServerResponse, { status = 400, text: message = "scripted error", headers }: Reply): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }));
}

function answer(response: ServerResponse, { text, calls = [], finish }: Reply, bill: Bill): void {
  const blocks = [
    ...(text ? [{ start: { type: "text", text: "" }, delta: { type: "text_delta", text } }] : []),
    ...calls.map(([name, args]) => ({
      start: { type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} },
      delta: { type: "input_json_delta", partial_json: JSON.stringify(args) },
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
    ...blocks.flatMap(({ start, delta }, index) => [
      { type: "content_block_start", index, content_block: start },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: finish ?? (calls.length > 0 ? "tool_use" : "end_turn") }, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}
