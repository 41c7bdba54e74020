import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { callFeatureTool } from "../../lib/app/other-features.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import { say, showError } from "../../lib/ui/presenter.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { noteMasked, sendMasked } from "../../lib/work/secrets/send.ts";
import { investigate } from "./prompt.ts";

/** The terminal takes no input while a handler runs, so there the work goes on behind it. */
export async function ciCommand(dock: Dock, notes: string, ctx: ExtensionCommandContext): Promise<void> {
  const work = dock.hold(startInvestigation(dock, notes));
  if (ctx.mode === "tui") return void work.catch((error) => showError(dock, error));
  await work;
  await ctx.waitForIdle();
}

/** Reads the status first, so that green CI, or a missing gh, login or remote, costs no model turn. */
async function startInvestigation(dock: Dock, notes: string): Promise<void> {
  try {
    setStatus(dock, "ci", "asking GitHub");
    const { text, details, data } = await callFeatureTool(dock, "ci", { action: "status" }, { signal: dock.closing });
    if (notes.toLowerCase() === "status") return await say(dock.ctx, [data.summary, ...data.notes].join("\n"));
    // Notes are a question or a task, which a pass does not answer.
    if (data.state === "passed" && !notes)
      return await say(dock.ctx, oneLine([data.summary, ...data.notes].join(" "), 600));
    toolsOf(dock).declare("ci");
    turnLimitOf(dock).restart();
    noteMasked(dock, `/ci ${notes}`.trim());
    const message = { customType: "drydock-ci", content: investigate(text, notes), details, display: true };
    sendMasked(dock, message, { triggerTurn: true, deliverAs: "followUp" });
  } finally {
    setStatus(dock, "ci", undefined);
  }
}
