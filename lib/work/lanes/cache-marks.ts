// Makes a provider's cache entry end where a lane's shared text ends, so that other lanes can read it.
import type { Api, Message, Model } from "@earendil-works/pi-ai";
import { isVirtual } from "../../host/request-identity.ts";
import { digest } from "./digest.ts";
import type { LaneSpec } from "./types.ts";

/** About 1,024 tokens, below which most models cache nothing. */
const MIN_SHARED_CHARS = 4096;

type Block = Record<string, unknown>;

interface PayloadMessage {
  role?: string;
  content?: string | Block[];
}

/** The fields that we look at, of the request bodies of Anthropic, Bedrock and OpenAI. */
interface Payload {
  tools?: Block[];
  system?: string | Block[];
  messages?: PayloadMessage[];
  input?: string | PayloadMessage[];
  prompt_cache_key?: string;
}

/**
 * A key that is equal for lanes whose requests match up to the end of the shared text. Undefined when the provider
 * would not cache that text.
 */
export function cacheKey(model: Model<Api>, spec: LaneSpec): string | undefined {
  const caches =
    isVirtual(model) ||
    model.cost.cacheRead > 0 ||
    model.api === "anthropic-messages" ||
    model.api.endsWith("-responses");
  const { shared } = spec;
  if (!caches || !shared || shared.length < MIN_SHARED_CHARS) return undefined;
  const { access, tools, answerTools, schema, role, context, cwd } = spec;
  return digest([model.provider, model.id, access, tools, answerTools?.all ?? schema, role, context, cwd, shared]);
}

/**
 * pi takes a prompt as one text. This gives the messages with the first one in `blocks`, the same way in every request.
 * It gives nothing for a request that does not open with them, such as one after compaction.
 */
export function splitFirstMessage(messages: Message[], blocks: string[]): Message[] | undefined {
  const at = messages.findIndex(({ role }) => role === "user");
  const first = messages[at];
  if (first?.role !== "user" || blocks.length < 2) return undefined;
  const [only] = typeof first.content === "string" ? [{ text: first.content }] : first.content;
  if (!only || !("text" in only) || only.text !== blocks.join("\n\n")) return undefined;
  return messages.with(at, { ...first, content: blocks.map((text) => ({ type: "text", text })) });
}

/** Changes, in place, a request body whose first user block is the shared text. `key` is the same for all who share it. */
export function markSharedBlock(body: unknown, key: string, { breakpoint }: { breakpoint: boolean }): void {
  const payload = body as Payload;
  // pi sets it only where the provider takes it. A shared `sessionId` would do this too, but also keys threads and sockets.
  if (payload.prompt_cache_key) payload.prompt_cache_key = key;
  const messages = listOf(payload.messages ?? payload.input);
  const at = messages.findIndex(({ role }) => role === "user");
  const content = listOf(messages[at]?.content);
  const [shared] = content;
  if (!shared || content.length < 2) return;
  if (breakpoint && shared.type === "input_text") shared.prompt_cache_breakpoint = { mode: "explicit" };

  // Anthropic allows four cache marks, and pi may have used them all. So we move the earliest, which covers the least
  // text.
  const system = listOf(payload.system);
  const earlier = [...listOf(payload.tools), ...system, ...messages.slice(0, at).flatMap((it) => listOf(it.content))];
  const marked = earlier.find((block) => block.cache_control);
  if (marked) {
    shared.cache_control = marked.cache_control;
    delete marked.cache_control;
  }
  // Bedrock's mark is a block of its own.
  const point = system.findIndex((block) => block.cachePoint);
  if (point >= 0) content.splice(1, 0, ...system.splice(point, 1));
}

function listOf<T>(value: string | T[] | undefined): T[] {
  return Array.isArray(value) ? value : [];
}
