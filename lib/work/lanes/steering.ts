// Puts the user's messages into a pi lane's next request.
import type { AgentSession } from "@earendil-works/pi-coding-agent";
import type { Mailbox, UserMessage } from "./mailbox.ts";
import { fromUser } from "./prompt.ts";

export function steerFrom(mailbox: Mailbox, session: AgentSession): void {
  const queued = new Map<object, UserMessage>();
  const inRequest: UserMessage[] = [];
  // By default pi would give each request only one of them.
  session.agent.steeringMode = "all";
  session.subscribe((event) => {
    if (event.type !== "message_end") return;
    const { message } = event;
    const sent = queued.get(message);
    if (sent) inRequest.push(sent);
    if (message.role !== "assistant" || message.stopReason === "error" || message.stopReason === "aborted") return;
    for (const it of inRequest.splice(0)) it.read = true;
  });
  mailbox.listen((sent) => {
    const message = { role: "user" as const, content: fromUser(sent.text), timestamp: Date.now() };
    queued.set(message, sent);
    session.agent.steer(message);
  });
}
