// Signed thinking is bound to all that came before it. After a change to an earlier message, the provider refuses it.
import type { AgentMessage } from "@earendil-works/pi-agent-core";

/** By chat completions, pi keeps the name of the reasoning's field in place of a signature. Some models need it back. */
const UNSIGNED = /^(reasoning(_content|_text)?)?$/;

/**
 * The message without its signed thinking, or the same object if it has none. OpenAI's reasoning items stay: they are
 * not bound, and a call is refused without the item that led to it.
 */
export function withoutSignedThinking(message: AgentMessage): AgentMessage {
  if (message.role !== "assistant" || message.api?.endsWith("-responses") || !Array.isArray(message.content))
    return message;
  const content = message.content.filter(
    (part) => part.type !== "thinking" || UNSIGNED.test(part.thinkingSignature ?? ""),
  );
  return content.length === message.content.length ? message : { ...message, content };
}
