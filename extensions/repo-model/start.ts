import { type ExtensionContext, parseArgs } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../lib/base/text.ts";
import { readEntry } from "../../lib/domain/repos/store.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { describe, findModel, type Reason, readTriggers, STORE } from "./store.ts";

/** Gives a starting conversation its repository's model. Whatever goes wrong is a notice, and pi's choice stands. */
export async function applyAtStart(dock: Dock, reason: Reason, ctx: ExtensionContext): Promise<void> {
  const flags = parseArgs(process.argv.slice(2));
  if (flags.model) return;
  try {
    if (!readTriggers().includes(triggerOf(reason, ctx))) return;
    const wanted = await readEntry(dock, STORE, ctx.cwd);
    if (!wanted) return;
    const model = findModel(ctx, wanted);
    const current = ctx.model?.provider === model?.provider && ctx.model?.id === model?.id;
    if (!model || !(current || (await dock.pi.setModel(model)))) {
      throw new Error(`${describe(wanted)} is gone or not signed in. Use /login, /repo-model or /repo-model-unset.`);
    }
    // Changing the model resets the level, so the flag is applied again.
    const level = flags.thinking ?? wanted.thinkingLevel;
    if (level) dock.pi.setThinkingLevel(level);
  } catch (error) {
    await say(ctx, `This repository's model was not applied. ${messageOf(error)}`, "warning");
  }
}

/** pi calls `--continue` a startup, but that conversation has its own model, as after `/resume`. */
function triggerOf(reason: Reason, ctx: ExtensionContext): Reason {
  if (reason !== "startup" && reason !== "new") return reason;
  const branch = ctx.sessionManager.getBranch();
  return branch.some((entry) => entry.type === "message" && entry.message.role === "assistant") ? "resume" : reason;
}
