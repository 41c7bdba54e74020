// What Anthropic's Messages API refuses with a 400: bad schemas, unpaired calls, too many images, thinking out of place.
import { createHash } from "node:crypto";
import { type Block, blocksOf, type MessagesBody } from "./anthropic-cache.ts";
import { checkTool, demand } from "./provider-rules.ts";

const MAX_IMAGES = 100;
const MAX_STRICT_TOOLS = 20;
const NOT_IN_STRICT = /"(minimum|maximum|exclusiveMinimum|exclusiveMaximum|multipleOf|maxItems)":-?\d/;

/** Binds a thought to every message before its own. Cache marks move, and are no part of that. */
export function signatureOf(thinking: string, earlier: MessagesBody["messages"]): string {
  const plain = earlier.map(({ role, content }) => [role, blocksOf(content)]);
  const json = JSON.stringify([thinking, plain], (key, value) => (key === "cache_control" ? undefined : value));
  return createHash("sha256").update(json).digest("base64");
}

export function checkMessages({ tools = [], messages }: MessagesBody): void {
  for (const { name = "", input_schema = {}, strict } of tools) checkTool(name, input_schema, strict);
  const strictTools = tools.filter(({ strict }) => strict);
  demand(strictTools.length <= MAX_STRICT_TOOLS, `at most ${MAX_STRICT_TOOLS} tools may be strict`);
  for (const { name, input_schema } of strictTools)
    demand(!NOT_IN_STRICT.test(JSON.stringify(input_schema)), `${name}: a strict schema takes no bounds`);
  const ofType = (type: string, content?: string | Block[]): Block[] =>
    blocksOf(content).filter((it) => it.type === type);
  const blocks = messages.flatMap(({ content }) => blocksOf(content)).flatMap((it) => [it, ...blocksOf(it.content)]);
  demand(ofType("image", blocks).length <= MAX_IMAGES, `at most ${MAX_IMAGES} images may be sent`);
  demand(
    ofType("text", blocks).every(({ text }) => text?.trim()),
    "text content blocks must contain non-whitespace text",
  );
  demand(messages.at(-1)?.role !== "assistant", "the conversation must end with a user message");
  for (const [at, { content }] of messages.entries()) {
    demand(content.length > 0, `messages.${at}: content must not be empty`);
    const calls = ofType("tool_use", messages[at - 1]?.content).map(({ id }) => id);
    const results = ofType("tool_result", content).map(({ tool_use_id }) => tool_use_id);
    demand(
      `${calls.sort()}` === `${results.sort()}`,
      `messages.${at}: each tool_use needs its tool_result right after it`,
    );
    for (const { thinking = "", signature } of ofType("thinking", content)) {
      const bound = signature === signatureOf(thinking, messages.slice(0, at));
      demand(bound, `messages.${at}: invalid signature in thinking block: an earlier message was changed`);
    }
  }
}
