import type { AgentSession } from "@earendil-works/pi-coding-agent";

/**
 * Passes each prompt's promise through `watch`, also for those that extensions send. pi has no event for them, and
 * counts as idle while it prepares one. It sends them all through the session's own `prompt`, which this replaces.
 */
export function watchPrompts(session: AgentSession, watch: (work: Promise<void>) => Promise<void>): void {
  const prompt = session.prompt.bind(session);
  session.prompt = (...given) => watch(prompt(...given));
}
