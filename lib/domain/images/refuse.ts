import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { say } from "../../ui/presenter.ts";

/** Says why a message was not sent, and gives it back to the editor, which pi has emptied by now. */
export async function refuseMessage(ctx: ExtensionContext, typed: string, why: string): Promise<void> {
  if (ctx.hasUI) ctx.ui.setEditorText([typed, ctx.ui.getEditorText()].filter(Boolean).join("\n"));
  await say(ctx, `Not sent. ${why}`, "error");
}
