// A scripted model behind an OpenAI-compatible endpoint on loopback, for the demo, the benchmarks and the tests.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";

export interface ModelRequest {
  model: string;
  system: string;
  /** Without the system prompt, and without the git status that follows a prompt. */
  messages: { role: string; text: string }[];
  /** Every message as it was sent. */
  sent: { role: string; text: string }[];
  first: string;
  last: string;
  /** How many times the model has answered in this conversation. */
  turn: number;
  tools: string[];
  headers: IncomingHttpHeaders;
  bytes: number;
  /** The request's body, as JSON. */
  raw: string;
}

export interface Reply {
  text?: string;
  calls?: [name: string, args: unknown][];
  /** An HTTP error, with `text` as its message. */
  status?: number;
  /** Sent with an HTTP error, such as `retry-after`. */
  headers?: Record<string, string>;
  thinking?: string;
  /** A `finish_reason` in place of the usual one, such as `length`. */
  finish?: string;
  /** Never answer. */
  silent?: boolean;
  usage?: { input: number; output: number };
}

export type Script = (request: ModelRequest) => Reply | string | Promise<Reply | string>;

export interface ScriptedModel {
  url: string;
  requests: ModelRequest[];
  close(): void;
}

interface Body {
  model: string;
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

export function call(name: string, args: unknown): Reply {
  return { calls: [[name, args]] };
}

export async function startModel(script: Script, { record = true } = {}): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const request = readRequest(await readText(incoming), incoming.headers);
      if (record) requests.push(request);
      const reply = await script(request);
      answer(response, request, typeof reply === "string" ? { text: reply } : reply);
    } catch (error) {
      refuse(response, { text: `the script threw: ${error}` });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, requests, close: () => server.close().closeAllConnections() };
}

function readRequest(raw: string, headers: IncomingHttpHeaders): ModelRequest {
  const body: Body = JSON.parse(raw);
  const all = body.messages.map(({ role, content }) => ({
    role,
    text: Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? ""),
  }));
  const tools = body.tools?.map((tool) => tool.function.name) ?? [];
  return describeRequest({ model: body.model, sent: all, tools, headers, raw });
}

/** What a script is told of a request, whichever API it came by. */
export function describeRequest(
  given: Pick<ModelRequest, "model" | "sent" | "tools" | "headers" | "raw">,
): ModelRequest {
  const isSystem = ({ role }: { role: string }): boolean => role === "system" || role === "developer";
  const messages = given.sent.filter((message) => !isSystem(message) && !message.text.startsWith("<git_status>"));
  return {
    ...given,
    system: given.sent.flatMap((message) => (isSystem(message) ? [message.text] : [])).join("\n"),
    messages,
    first: messages[0]?.text ?? "",
    last: messages.at(-1)?.text ?? "",
    turn: messages.filter(({ role }) => role === "assistant").length,
    bytes: Buffer.byteLength(given.raw),
  };
}

function refuse(response: ServerResponse, { status = 400, text: message = "scripted error", headers }: Reply): void {
  response
    .writeHead(status, { "content-type": "application/json", ...headers })
    .end(JSON.stringify({ error: { message } }));
}

let callCount = 0;

function answer(response: ServerResponse, request: ModelRequest, reply: Reply): void {
  if (reply.silent) return;
  if (reply.status) {
    refuse(response, reply);
    return;
  }
  const calls = reply.calls?.map(([name, args], index) => ({
    index,
    id: `call_${++callCount}`,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const { input = Math.ceil(request.bytes / 4), output = Math.ceil(JSON.stringify(reply).length / 4) } =
    reply.usage ?? {};
  const chunks = [
    {
      choices: [
        {
          index: 0,
          delta: { role: "assistant", reasoning_content: reply.thinking, content: reply.text, tool_calls: calls },
        },
      ],
    },
    {
      choices: [{ index: 0, delta: {}, finish_reason: reply.finish ?? (calls ? "tool_calls" : "stop") }],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`);
}
