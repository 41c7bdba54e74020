import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../session/dock.ts";
import { editorOf } from "./editor.ts";
import { say } from "./presenter.ts";

/** Opens a saved session and says `done` there. Gives false, having said so, if another extension forbids it. */
export async function switchSession(
  dock: Dock,
  ctx: ExtensionCommandContext,
  path: string,
  done: string,
): Promise<boolean> {
  let next = ctx;
  const withSession = async (replaced: ExtensionCommandContext): Promise<void> => {
    next = replaced;
  };
  const { cancelled } = await ctx.switchSession(path, { withSession });
  // Not in `withSession`: pi's own "Resumed session" comes after that, and would replace it.
  if (!cancelled) await say(next, done);
  // An editor's agent refuses every switch, and says why itself.
  else if (!editorOf(dock))
    await say(ctx, "Another extension stopped the switch. You are in the same session.", "warning");
  return !cancelled;
}
