// `/trust-project`: the one way to say yes, whether the project is new, was refused or has changed.
import { type ExtensionCommandContext, hasTrustRequiringProjectResources } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../lib/base/paths.ts";
import { oneLine } from "../../lib/base/text.ts";
import { setLoadsProject } from "../../lib/host/project-trust.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { saveAnswer, trustOf } from "../../lib/work/trust/answer.ts";
import { type Content, contentOf } from "../../lib/work/trust/content.ts";
import { describeChanges } from "../../lib/work/trust/describe.ts";
import { isTrustedByUser, trustFlag } from "../../lib/work/trust/trusted.ts";
import { HOW_TO_TRUST, NOT_TRUSTED, WHAT_TRUST_ALLOWS, YES } from "../../lib/work/trust/words.ts";
import { withdrawn } from "./event-handlers.ts";

export async function trustCommand(dock: Dock, ctx: ExtensionCommandContext): Promise<void> {
  if (isTrustedByUser(dock)) return say(ctx, "This project is trusted.");
  if (trustFlag() === false) throw new Error(`${NOT_TRUSTED}, because of --no-approve. Start pi without it.`);
  if (!ctx.hasUI) throw new Error(`${NOT_TRUSTED}, and nobody can be asked here. --approve trusts it for one run.`);
  const trust = trustOf(ctx.cwd);
  if (trust.state === "unreadable") throw new Error(`${NOT_TRUSTED}, as it could not be checked. ${trust.problem}`);
  const changes =
    trust.state === "changed" ? `Changed since you trusted it:\n${describeChanges(trust.changes)}\n\n` : "";
  const content = "content" in trust ? trust.content : contentOf(ctx.cwd);
  const yes = await (editorOf(dock)?.askTrust(changes.trim()) ?? askInDialog(dock, changes, content));
  if (dock.closing.aborted) return;
  if (!yes) return say(ctx, `${NOT_TRUSTED}. ${HOW_TO_TRUST}`);
  await say(ctx, `This project is trusted${takeEffect(dock, ctx)}`);
}

/** A yes is saved for `content`, the files as they were when the question was put. */
async function askInDialog(dock: Dock, changes: string, content: Content): Promise<boolean> {
  const { cwd } = dock.ctx;
  const title = `Trust ${oneLine(shortPath(cwd))}?\n\n${changes}${WHAT_TRUST_ALLOWS}`;
  const answer = await queueDialog(dock, undefined, (ui, signal) => ui.select(title, [YES, "Not now"], { signal }));
  if (answer === YES) await saveAnswer(cwd, content);
  return answer === YES;
}

/** Gives the end of the sentence, with the step that is left. */
function takeEffect(dock: Dock, ctx: ExtensionCommandContext): string {
  const hasFiles = hasTrustRequiringProjectResources(ctx.cwd);
  const reload = ". /reload loads its own settings, extensions and skills.";
  if (editorOf(dock) && !ctx.isProjectTrusted()) return " once you type /reload.";
  // pi remembers a no from its start, and would go back to it at the next /new.
  const mayLoad = ctx.isProjectTrusted() || ((!hasFiles || withdrawn().has(ctx.cwd)) && setLoadsProject(ctx, true));
  if (!mayLoad) return " from pi's next start. Quit, and `pi --continue` brings you back here.";
  withdrawn().delete(ctx.cwd);
  return hasFiles ? reload : ".";
}
