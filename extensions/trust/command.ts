// `/trust-project`: the one way to say yes, whether the project is new, was refused or has changed.
import { type ExtensionCommandContext, hasTrustRequiringProjectResources } from "@earendil-works/pi-coding-agent";
import { setLoadsProject } from "../../lib/host/project-trust.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { askForTrust, trustQuestion } from "../../lib/work/trust/question.ts";
import { isTrustedByUser, trustFlag } from "../../lib/work/trust/trusted.ts";
import { HOW_TO_LOAD, HOW_TO_TRUST, NOT_TRUSTED } from "../../lib/work/trust/words.ts";
import { withdrawn } from "./event-handlers.ts";

export async function trustCommand(dock: Dock, ctx: ExtensionCommandContext): Promise<void> {
  if (isTrustedByUser(dock)) return say(ctx, "This project is trusted.");
  if (trustFlag() === false) throw new Error(`${NOT_TRUSTED}, because of --no-approve. Start pi without it.`);
  if (!ctx.hasUI) throw new Error(`${NOT_TRUSTED}, and nobody can be asked here. --approve trusts it for one run.`);
  const question = trustQuestion(ctx.cwd);
  const yes = await (editorOf(dock)?.askTrust(question.changes) ??
    queueDialog(dock, undefined, (ui, signal) => askForTrust(question, ui, signal)));
  if (dock.closing.aborted) return;
  if (!yes) return say(ctx, `${NOT_TRUSTED}. ${HOW_TO_TRUST}`);
  await say(ctx, `This project is trusted${takeEffect(dock, ctx)}`);
}

/** Gives the end of the sentence, with the step that is left. */
function takeEffect(dock: Dock, ctx: ExtensionCommandContext): string {
  const hasFiles = hasTrustRequiringProjectResources(ctx.cwd);
  if (editorOf(dock) && !ctx.isProjectTrusted()) return " once you type /reload.";
  // pi remembers a no from its start, and would go back to it at the next /new.
  const mayLoad = ctx.isProjectTrusted() || ((!hasFiles || withdrawn().has(ctx.cwd)) && setLoadsProject(ctx, true));
  if (!mayLoad) return " from pi's next start. Quit, and `pi --continue` brings you back here.";
  withdrawn().delete(ctx.cwd);
  return hasFiles ? `. ${HOW_TO_LOAD}` : ".";
}
