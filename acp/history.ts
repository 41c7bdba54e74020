// A saved conversation, as the updates that would have shown it.
import type { ContentBlock, SessionUpdate } from "@agentclientprotocol/sdk";
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { stripControls } from "../lib/base/text.ts";
import { expandedSkillAsCommand } from "../lib/host/session-file.ts";
import { ToolCalls } from "./calls.ts";
import { ownMessage } from "./client-channel.ts";
import { asMarkdown } from "./markdown.ts";

type Content = string | (TextContent | ImageContent)[];
type Send = (update: SessionUpdate) => void;

export const COMPACTED = "The conversation was compacted: the model now has a summary of its older part.";

export function replay(branch: SessionEntry[], cwd: string, send: Send): void {
  const calls = new ToolCalls(cwd, send, { history: true });
  for (const entry of branch) {
    if (entry.type === "custom_message") showCustom(entry, send);
    if (entry.type === "compaction") send(ownMessage(COMPACTED));
    if (entry.type !== "message") continue;
    const { message, id: messageId } = entry;
    if (message.role === "user") {
      for (const block of blocksOf(message.content))
        send({ sessionUpdate: "user_message_chunk", messageId, content: asTyped(block) });
    } else if (message.role === "assistant") {
      calls.abandon();
      for (const part of message.content) {
        if (part.type === "toolCall") calls.start(part.id, part.name, part.arguments);
        const text = part.type === "text" ? part.text : part.type === "thinking" ? part.thinking : "";
        const sessionUpdate = part.type === "text" ? "agent_message_chunk" : "agent_thought_chunk";
        if (text) send({ sessionUpdate, messageId, content: { type: "text", text } });
      }
      if (message.stopReason === "error") send(ownMessage(asMarkdown(`Error: ${message.errorMessage}`)));
    } else if (message.role === "toolResult") {
      calls.end(message.toolCallId, message, message.isError);
    } else if (message.role === "bashExecution") {
      calls.start(messageId, "bash", { command: message.command });
      calls.end(messageId, { content: [{ type: "text", text: message.output }] }, message.exitCode !== 0);
    }
  }
  calls.abandon();
}

/** An extension's message, such as a review's report or a job's result. */
export function showCustom({ content, display }: { content: Content; display: boolean }, send: Send): void {
  for (const block of display ? blocksOf(content) : []) {
    if (block.type !== "text") send({ sessionUpdate: "agent_message_chunk", content: block });
    // Outside text comes in a tag, which Markdown would take for HTML and hide.
    else send(ownMessage(/^<\w+>$/m.test(block.text) ? asMarkdown(block.text) : stripControls(block.text)));
  }
}

function blocksOf(content: Content): ContentBlock[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content.map((part) =>
    part.type === "text"
      ? { type: "text", text: part.text }
      : { type: "image", data: part.data, mimeType: part.mimeType },
  );
}

function asTyped(block: ContentBlock): ContentBlock {
  const text = block.type === "text" && expandedSkillAsCommand(block.text);
  return text ? { type: "text", text } : block;
}
