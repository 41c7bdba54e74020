import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../base/text.ts";
import { say } from "../../ui/presenter.ts";

/** Shows what a command's work gives, or why it failed. */
export async function answer(ctx: ExtensionContext, work: () => Promise<string | undefined>): Promise<void> {
  try {
    const text = await work();
    if (text) await say(ctx, text);
  } catch (error) {
    await say(ctx, messageOf(error), "error");
  }
}
