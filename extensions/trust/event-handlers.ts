// Handlers for each event at which pi is about to load a project's resources. pi itself decides trust only once in a
// process.

import { sep } from "node:path";
import {
  type ExtensionContext,
  hasTrustRequiringProjectResources,
  type ProjectTrustContext,
  SessionManager,
} from "@earendil-works/pi-coding-agent";
import { processWide } from "../../lib/base/process-wide.ts";
import { setLoadsProject } from "../../lib/host/project-trust.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { dialogUI } from "../../lib/ui/question.ts";
import { recordTrustedContent, trustOf } from "../../lib/work/trust/answer.ts";
import { contentOf } from "../../lib/work/trust/content.ts";
import { WORKFLOWS } from "../../lib/work/trust/resources.ts";
import { trustFlag } from "../../lib/work/trust/trusted.ts";
import { HOW_TO_TRUST, NOT_TRUSTED } from "../../lib/work/trust/words.ts";
import { confirmChanges, confirmFirstFiles, type Screen } from "./ask.ts";

/**
 * The folders whose trust a no at `/reload` took back. pi still remembers its earlier yes, and would use it for the
 * next conversation there.
 */
export function withdrawn(): Set<string> {
  return processWide("withdrawn-trust", () => new Set());
}

/** Whether pi may go on to decide as it would without us. */
export async function beforeLoad(cwd: string, ctx: ProjectTrustContext): Promise<boolean> {
  // pi decides only where it remembers no answer.
  withdrawn().delete(cwd);
  if (ctx.hasUI && trustOf(cwd).state === "unanswered") {
    // pi is about to ask the user, so record the files that a yes would cover. The record has no effect unless the user
    // says yes.
    try {
      await recordTrustedContent(cwd, contentOf(cwd));
    } catch {
      // After a yes, `afterStart` meets the same problem and names it.
    }
    return true;
  }
  const warn = (text: string): void => ctx.ui.notify(text, "warning");
  return confirmChanges(cwd, ctx, { no: "Go on untrusted", warn });
}

/** Covers what `beforeLoad` cannot: a project with only workflows, and RPC, which has no dialogs that early. */
export function afterStart(dock: Dock): void {
  const { ctx } = dock;
  if (trustFlag() !== undefined) return;
  const loaded = ctx.isProjectTrusted();
  const { state } = trustOf(ctx.cwd);
  if (state === "unanswered" && !hasTrustRequiringProjectResources(ctx.cwd)) dock.service("trust-unasked", () => true);
  if (loaded) withdrawn().delete(ctx.cwd);
  const wasRefused = withdrawn().has(ctx.cwd) || (state === "changed" && !loaded && ctx.mode === "tui");
  if (wasRefused) {
    ctx.ui.notify(
      `${NOT_TRUSTED}, so its own settings, extensions and skills are not loaded. ${HOW_TO_TRUST}`,
      "warning",
    );
    return;
  }
  if (state === "valid" || state === "unanswered" || state === "refused") return;
  // Not awaited: RPC reads no answer until the session has started.
  void dock.hold(
    queueDialog(dock, undefined, async (ui, signal) => {
      const yes = await confirmChanges(
        ctx.cwd,
        { hasUI: ctx.hasUI, ui },
        { no: "Not now", warn: warningFunction(ctx), signal },
      );
      if (yes && !loaded && state === "changed" && !signal.aborted) {
        ctx.ui.notify("This project is trusted from pi's next start. Restart pi to load its files.", "info");
      }
    }),
  );
}

/** Whether `/new`, `/resume` or `/fork` may go ahead. */
export async function beforeSwitch(ctx: ExtensionContext, sessionFile?: string): Promise<boolean> {
  const cwd = sessionFile ? SessionManager.open(sessionFile).getCwd() : ctx.cwd;
  if (withdrawn().has(cwd) && trustOf(cwd).state === "refused") {
    warningFunction(ctx)(
      `${NOT_TRUSTED}, but this pi would load its files for another conversation. Restart pi first.`,
    );
    return false;
  }
  const staysUntrusted = cwd === ctx.cwd && !ctx.isProjectTrusted() && !withdrawn().has(cwd);
  if (staysUntrusted || !wouldLoadChanges(cwd)) return true;
  return confirmChanges(cwd, screenFor(ctx), { no: "Stay in this conversation", warn: warningFunction(ctx) });
}

/** pi cannot cancel a reload, so after a no it goes on without the project's files. */
export async function beforeReload(dock: Dock, ctx: ExtensionContext): Promise<void> {
  const question = { no: "Go on untrusted", warn: warningFunction(ctx) };
  if (!ctx.isProjectTrusted()) return;
  if (hasFirstFiles(dock, ctx)) {
    if (await confirmFirstFiles(ctx.cwd, screenFor(ctx), question)) return;
  } else if (!wouldLoadChanges(ctx.cwd) || (await confirmChanges(ctx.cwd, screenFor(ctx), question))) return;
  withdrawn().add(ctx.cwd);
  if (setLoadsProject(ctx, false)) return;
  // This pi would load them all the same. The other modes heed `shutdown` only once the reload is over, but end in good
  // order on this signal.
  if (ctx.mode === "tui") ctx.shutdown();
  else process.kill(process.pid, "SIGTERM");
  await new Promise(() => setInterval(() => {}, 1000));
}

/** pi asks nothing in a folder with no files for it. It would load those that came since, and save a yes by itself. */
function hasFirstFiles(dock: Dock, { cwd }: ExtensionContext): boolean {
  if (!dock.find("trust-unasked") || dock.pi.getSettings().defaultProjectTrust === "always") return false;
  return hasTrustRequiringProjectResources(cwd) && trustOf(cwd).state === "unanswered";
}

/** pi's `/trust` saves a yes without firing an event, so the trusted files are recorded here, at shutdown. */
export async function recordNewYes(cwd: string): Promise<void> {
  const trust = trustOf(cwd);
  if (trust.state === "unrecorded") await recordTrustedContent(cwd, trust.content);
}

function wouldLoadChanges(cwd: string): boolean {
  if (trustFlag() !== undefined || !hasTrustRequiringProjectResources(cwd)) return false;
  const trust = trustOf(cwd);
  if (trust.state !== "changed") return trust.state === "unreadable";
  return trust.changes.some(({ path }) => !path.startsWith(WORKFLOWS + sep));
}

function screenFor({ hasUI, ui, mode }: ExtensionContext): Screen {
  return { hasUI, ui: dialogUI(ui, mode === "tui") };
}

function warningFunction(ctx: ExtensionContext): (text: string) => void {
  return (text) => void say(ctx, text, ctx.hasUI ? "warning" : "error");
}
