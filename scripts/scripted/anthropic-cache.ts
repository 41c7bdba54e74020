// Anthropic's prompt cache, by its documented rules. A token is four bytes.
import { createHash } from "node:crypto";
import type { Schema } from "./provider-rules.ts";

const MAX_MARKS = 4;
const LOOK_BACK_BLOCKS = 20;
const MIN_TOKENS = 1024;
const IMAGE_TOKENS = 1600;
const LIFE_MS = { "5m": 5 * 60_000, "1h": 60 * 60_000 };

export interface Block {
  type?: string;
  name?: string;
  text?: string;
  id?: string;
  tool_use_id?: string;
  thinking?: string;
  signature?: string;
  input_schema?: Schema;
  strict?: boolean;
  content?: string | Block[];
  cache_control?: { ttl?: keyof typeof LIFE_MS };
}

export interface MessagesBody {
  model: string;
  tools?: Block[];
  system?: string | Block[];
  messages: { role: string; content: string | Block[] }[];
  tool_choice?: unknown;
  thinking?: unknown;
}

/** A request's input, in tokens. `fresh` is what was neither read nor written. */
export interface Input {
  fresh: number;
  read: number;
  written: number;
  /** The part of `written` that lives for an hour. */
  writtenForAnHour: number;
}

/** The prompt up to the end of one block. */
interface Prefix {
  hash: string;
  tokens: number;
  /** If the block has a mark. */
  lifeMs?: number;
}

export function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

export class PromptCache {
  readonly #entries = new Map<string, { lifeMs: number; usedAt: number }>();

  /** Reads what is there now, or throws why the request is invalid. What it writes is readable after `begin`. */
  take(body: MessagesBody, now = Date.now()): { input: Input; begin(): void } {
    const prefixes = prefixesOf(body);
    const marks = prefixes.flatMap(({ lifeMs, ...prefix }, at) => (lifeMs ? [{ ...prefix, lifeMs, at }] : []));
    if (marks.length > MAX_MARKS) {
      throw new Error(`A maximum of ${MAX_MARKS} blocks with cache_control may be provided. Found ${marks.length}.`);
    }
    let read = 0;
    for (const { at } of marks) {
      for (const { hash, tokens } of prefixes.slice(Math.max(0, at + 1 - LOOK_BACK_BLOCKS), at + 1).reverse()) {
        const entry = this.#entries.get(hash);
        if (!entry || now - entry.usedAt >= entry.lifeMs) continue;
        entry.usedAt = now;
        read = Math.max(read, tokens);
        break;
      }
    }
    const writes = marks.filter(({ tokens }) => tokens >= MIN_TOKENS);
    const beyondRead = (mark?: Prefix): number => Math.max(0, (mark?.tokens ?? 0) - read);
    const written = beyondRead(writes.at(-1));
    const writtenForAnHour = beyondRead(writes.findLast(({ lifeMs }) => lifeMs === LIFE_MS["1h"]));
    return {
      input: { fresh: (prefixes.at(-1)?.tokens ?? 0) - read - written, read, written, writtenForAnHour },
      begin: () => {
        for (const { hash, lifeMs } of writes) this.#entries.set(hash, { lifeMs, usedAt: now });
      },
    };
  }
}

/** In the order tools, system, messages. Other thinking or another tool choice makes the messages differ. */
function prefixesOf({ model, tools = [], system, messages, tool_choice, thinking }: MessagesBody): Prefix[] {
  const placed = [
    ...tools.map((block) => ({ block, place: "tools" })),
    ...blocksOf(system).map((block) => ({ block, place: "system" })),
    ...messages.flatMap(({ role, content }, at) =>
      blocksOf(content).map((block) => ({ block, place: JSON.stringify([role, at, tool_choice, thinking]) })),
    ),
  ];
  const hash = createHash("sha256").update(model);
  let tokens = 0;
  return placed.map(({ block: { cache_control: mark, ...block }, place }) => {
    const json = JSON.stringify(block);
    tokens += block.type === "image" ? IMAGE_TOKENS : tokensIn(block.text ?? json);
    return {
      hash: hash
        .update(place + json)
        .copy()
        .digest("hex"),
      tokens,
      lifeMs: mark && LIFE_MS[mark.ttl ?? "5m"],
    };
  });
}
