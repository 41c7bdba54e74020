// Keeps a session's requests within the provider's image limits, also where it states none and only answers 413.
import type { ContextEditEntryDraft, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isTooLarge } from "../../host/provider-errors.ts";
import { withFewerImages } from "./image-limits.ts";

export { applyImageLimits } from "./image-limits.ts";

const NOTICE = "The provider refused the request as too large. It is sent again without the oldest images.";

/**
 * The images are edited out on the branch, so later requests lack them too, also after a resume. So is the refusal, and
 * pi then has no overflow to compact for. Each round takes at least one image, so the rounds end.
 */
export function resendWithFewerImages(pi: ExtensionAPI): void {
  let resend = false;
  pi.on("turn_end", ({ message, messageEntryId, entries, context }, ctx) => {
    resend = false;
    if (message.role !== "assistant" || !isTooLarge(message)) return undefined;
    const sent = context.contextEntries
      .filter(({ sourceEntry }) => sourceEntry.id !== messageEntryId)
      .flatMap(({ sourceEntry, messages }) => messages.map((before) => ({ targetId: sourceEntry.id, before })));
    const edits = withFewerImages(sent.map(({ before }) => before)).flatMap((after, at): ContextEditEntryDraft[] => {
      const { targetId = "", before } = sent[at] ?? {};
      if (after === before || !("content" in after)) return [];
      return [{ type: "context_edit", targetId, replacement: { content: after.content } }];
    });
    if (edits.length === 0) return undefined;
    resend = true;
    ctx.ui.notify(NOTICE, "warning");
    return { entries: [...entries, ...edits, { type: "context_edit", targetId: messageEntryId, replacement: null }] };
  });
  pi.on("agent_before_settle", ({ outcome }) => {
    const again = resend && outcome === "error";
    resend = false;
    return again ? { continue: true } : undefined;
  });
}
