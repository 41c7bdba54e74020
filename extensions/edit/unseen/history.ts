// What a conversation's entries say about the texts that the model was shown and the calls that it made.
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

export interface Shown {
  texts: string[];
  time: number;
  hasImage?: boolean;
  /** The call whose result it is. */
  call?: PastCall;
}

export interface PastCall {
  tool: string;
  input: Record<string, unknown>;
  failed: boolean;
  /** For an edit: its unified diff. */
  patch?: string;
  /** It ran at some time between these two. */
  from: number;
  to: number;
}

export interface History {
  /** Only what came before the model's present message: the results of that message's calls have not reached it. */
  shown: Shown[];
  /** The calls that have run, those of scripts included. */
  calls: PastCall[];
  /** When the present message was complete. */
  askedAt: number;
}

/** For the rules' work between the end of a call and the time on its result. */
const AFTER_CALL_MS = 2000;

export function historyOf(entries: SessionEntry[]): History {
  const history: History = { shown: [], calls: [], askedAt: 0 };
  const inputs = new Map<string, PastCall["input"]>();
  let unsent: Shown[] = [];
  let busyMs = 0;
  for (const entry of entries) {
    const time = Date.parse(entry.timestamp);
    if (entry.type === "custom_message") unsent.push({ texts: textsOf(entry.content), time });
    if (entry.type !== "message") continue;
    const { message } = entry;
    if (message.role === "user") unsent.push({ texts: textsOf(message.content), time });
    if (message.role === "bashExecution" && !message.excludeFromContext) unsent.push({ texts: [message.output], time });
    if (message.role === "assistant") {
      history.shown.push(...unsent);
      [unsent, busyMs, history.askedAt] = [[], 0, time];
      for (const part of message.content) if (part.type === "toolCall") inputs.set(part.id, part.arguments);
    }
    if (message.role === "toolResult") {
      // The time before the calls ran may have gone on a dialog, during which the user can save.
      busyMs += message.durationMs ?? 0;
      const span = { from: Math.max(history.askedAt, time - busyMs - AFTER_CALL_MS), to: time };
      const calls = callsOf(message, inputs.get(message.toolCallId) ?? {}, span);
      history.calls.push(...calls);
      const hasImage = message.content.some(({ type }) => type === "image");
      unsent.push({ texts: textsOf(message.content), time, hasImage, call: calls[0] });
    }
  }
  return history;
}

function callsOf(result: ToolResultMessage, input: PastCall["input"], span: Pick<PastCall, "from" | "to">): PastCall[] {
  const { toolName: tool, isError: failed, durationMs, details, nestedCalls } = result;
  // A call that was refused has no duration.
  if (failed && durationMs === undefined) return [];
  const patch = (details as { patch?: unknown } | undefined)?.patch;
  return [
    { tool, input, failed, patch: typeof patch === "string" ? patch : undefined, ...span },
    ...(nestedCalls?.calls ?? []).map(({ name, arguments: given = {}, status }) => ({
      tool: name,
      input: given,
      failed: status !== "ok",
      ...span,
    })),
  ];
}

function textsOf(content: string | { type: string; text?: string }[]): string[] {
  return typeof content === "string" ? [content] : content.flatMap(({ text }) => text ?? []);
}
