// A scripted model behind a stand-in for OpenAI's Responses API on loopback, which refuses and bills by its rules.
import { createHash, randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { tokensIn } from "./anthropic-cache.ts";
import { describeRequest, type ModelRequest, type Reply, type Script } from "./model.ts";
import { checkTool, demand, type Limits, type Schema, type StrictModel, serve } from "./provider-rules.ts";

const MAX_BYTES = 512_000_000;
const MAX_IMAGES = 1500;
const MIN_CACHED_TOKENS = 1024;

interface Part {
  type?: string;
  text?: string;
  prompt_cache_breakpoint?: unknown;
}

interface Item {
  type?: string;
  id?: string;
  role?: string;
  call_id?: string;
  content?: string | Part[];
  output?: string | Part[];
  encrypted_content?: string;
}

interface Body {
  model: string;
  input: Item[];
  tools?: { name: string; parameters: Schema; strict?: boolean }[];
  prompt_cache_key?: string;
  max_output_tokens?: number;
}

export async function startOpenAi(script: Script, { maxBytes = MAX_BYTES }: Limits = {}): Promise<StrictModel> {
  const cache = new Set<string>();
  /** For each item that was given after a reasoning item, that item's id. */
  const reasonedBy = new Map<string | undefined, string>();
  const answer = async (request: ModelRequest): Promise<{ type: string }[] | Reply> => {
    const body: Body = JSON.parse(request.raw);
    check(body, reasonedBy);
    const prefixes = prefixesOf(body);
    const read = prefixes.findLast(({ hash }) => cache.has(hash))?.tokens ?? 0;
    const given = await script(request);
    const reply = typeof given === "string" ? { text: given } : given;
    if (reply.silent || reply.status) return reply;
    const total = prefixes.at(-1)?.tokens ?? 0;
    const writes = prefixes.filter(({ marked, tokens }) => (marked || tokens === total) && tokens >= MIN_CACHED_TOKENS);
    for (const { hash } of writes) cache.add(hash);
    const output = itemsOf(reply);
    if (reply.thinking && output[0]?.id) reasonedBy.set(output[1]?.id, output[0].id);
    const usage = {
      input_tokens: total,
      input_tokens_details: { cached_tokens: read, cache_write_tokens: writes.length > 0 ? total - read : 0 },
      output_tokens: reply.usage?.output ?? tokensIn(JSON.stringify(reply)),
    };
    const id = `resp_${randomUUID()}`;
    const end = reply.finish
      ? { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }
      : { status: "completed" };
    const totalTokens = total + usage.output_tokens;
    const events = [
      { type: "response.created", response: { id } },
      ...output.flatMap((item, output_index) =>
        ["added", "done"].map((step) => ({ type: `response.output_item.${step}`, output_index, item })),
      ),
      {
        type: `response.${end.status}`,
        response: { id, ...end, output, usage: { ...usage, total_tokens: totalTokens } },
      },
    ];
    return events;
  };
  const model = await serve({ read: readRequest, answer }, maxBytes);
  return { ...model, url: `${model.url}/v1` };
}

function partsOf({ content, output = content ?? [] }: Item): Part[] {
  return typeof output === "string" ? [{ text: output }] : output;
}

function check(
  { input, tools = [], prompt_cache_key = "", max_output_tokens = 16 }: Body,
  reasonedBy: Map<string | undefined, string>,
): void {
  for (const { name, parameters, strict } of tools) checkTool(name, parameters, strict);
  demand(prompt_cache_key.length <= 64, "prompt_cache_key is longer than 64 characters");
  demand(max_output_tokens >= 16, "max_output_tokens is below 16");
  const images = input.flatMap(partsOf).filter(({ type }) => type === "input_image");
  demand(images.length <= MAX_IMAGES, `at most ${MAX_IMAGES} images may be sent`);
  const ids = (type: string): string => `${input.flatMap((it) => (it.type === type ? [it.call_id] : [])).sort()}`;
  demand(ids("function_call") === ids("function_call_output"), "each function call needs one output");
  for (const [at, { type, id, encrypted_content }] of input.entries()) {
    if (type === "reasoning") demand(encrypted_content === `sealed:${id}`, `${id}: the content could not be verified`);
    const reasoning = id && reasonedBy.get(id);
    if (reasoning) demand(input[at - 1]?.id === reasoning, `${id} was provided without its required 'reasoning' item`);
  }
}

/** As from GPT-5.6, an entry ends only at a breakpoint: a marked part, or the end of a request. */
function prefixesOf({
  model,
  tools,
  input,
  prompt_cache_key,
}: Body): { hash: string; tokens: number; marked: boolean }[] {
  const hash = createHash("sha256").update(JSON.stringify([model, prompt_cache_key, tools]));
  let tokens = tokensIn(JSON.stringify(tools ?? ""));
  const parts = input.flatMap((item): Part[] => (partsOf(item).length > 0 ? partsOf(item) : [item]));
  return parts.map(({ prompt_cache_breakpoint, ...part }) => {
    const json = JSON.stringify(part);
    tokens += part.type === "input_image" ? 1000 : tokensIn(json);
    return { hash: hash.update(json).copy().digest("hex"), tokens, marked: Boolean(prompt_cache_breakpoint) };
  });
}

function readRequest(raw: string, headers: IncomingHttpHeaders): ModelRequest {
  const { model, input, tools = [] }: Body = JSON.parse(raw);
  const sent: ModelRequest["sent"] = [];
  for (const item of input) {
    const role = item.role ?? (item.type === "function_call_output" ? "tool" : "assistant");
    const text = partsOf(item)
      .flatMap((part) => part.text ?? [])
      .join("\n");
    const last = sent.at(-1);
    // A script sees the items of one answer as one message, as it does by the other APIs.
    if (role === "assistant" && last?.role === role) last.text += text;
    else sent.push({ role, text });
  }
  return describeRequest({ model, sent, tools: tools.map(({ name }) => name), headers, raw });
}

function itemsOf({ thinking, text, calls = [] }: Reply): Item[] {
  const unique = (): string => randomUUID().replaceAll("-", "");
  const id = `rs_${unique()}`;
  const reasoning = {
    type: "reasoning",
    id,
    summary: [{ type: "summary_text", text: thinking }],
    encrypted_content: `sealed:${id}`,
  };
  const message = {
    type: "message",
    id: `msg_${unique()}`,
    role: "assistant",
    content: [{ type: "output_text", text }],
  };
  return [
    ...(thinking ? [reasoning] : []),
    ...(text ? [message] : []),
    ...calls.map(([name, args]) => ({
      type: "function_call",
      id: `fc_${unique()}`,
      call_id: `call_${unique()}`,
      name,
      arguments: JSON.stringify(args),
    })),
  ];
}
