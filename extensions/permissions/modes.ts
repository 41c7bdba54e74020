// Settling which mode a conversation opens in, and what follows from a change of mode.

import { lazy } from "../../lib/base/lazy.ts";
import { findName } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { notePrompts } from "../../lib/session/user-input.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import { say } from "../../lib/ui/presenter.ts";
import { setGuarding } from "../../lib/work/gate/guard.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";
import { HOW_TO_TRUST, NOT_TRUSTED } from "../../lib/work/trust/words.ts";
import type { Mode, Permissions } from "./state.ts";

const MODES: Mode[] = ["ask", "auto", "always-approve"];

const MEANING: Record<Mode, string> = {
  ask: "every change and command asks you first",
  auto: "safe steps run, and risky ones ask you first",
  "always-approve": "nothing asks for permission",
};

export function heading(mode: Mode): string {
  return `Permissions: ${mode} (${MEANING[mode]}).`;
}

/** What someone who turns Auto on must know about trust, if anything. */
export function trustNote(dock: Dock): string[] {
  if (isTrustedByUser(dock)) return [];
  return [`${NOT_TRUSTED}, so Auto asks before it runs its tests and builds. ${HOW_TO_TRUST}`];
}

export function readMode(typed: string): Mode | undefined {
  return findName(MODES, typed);
}

export function unknownModeMessage(typed: string): string {
  return `"${oneLine(typed, 40)}" is no permission mode. Use ask, auto or always-approve.`;
}

export async function applyMode(dock: Dock, own: Permissions, flag: unknown): Promise<void> {
  const editor = editorOf(dock);
  if (editor) editor.mode = own.mode;
  const { opening } = own;
  own.opening = undefined;
  const isKept = opening === "new" && own.mode.isSet;
  const takesFlag = opening === "startup" || (opening === "new" && !isKept);
  if (opening) await chooseInitialMode(dock, own, takesFlag ? flag : undefined, isKept);
  const usual = dock.settings.permissions.mode;
  // In an editor only the settings can choose it, not a conversation that began in a terminal.
  if (editor && own.mode.value === "always-approve" && usual !== "always-approve") return own.mode.set(usual);
  const mode = own.mode.value;
  const unusual = mode !== "always-approve" || mode !== usual;
  setStatus(dock, "permissions", unusual ? `permissions: ${mode}` : undefined, `${mode} mode`, mode);
  if (mode === "auto") noteTyped(dock, own);
  await setGuarding(dock, "permissions", mode !== "always-approve" || dock.settings.permissions.deny.length > 0);
}

/** Someone who mistypes the flag wanted some protection, so an unknown value means `ask` and not the default mode. */
async function chooseInitialMode(dock: Dock, own: Permissions, flag: unknown, isKept: boolean): Promise<void> {
  const { ctx, settings } = dock;
  const isNew = !ctx.sessionManager.getBranch().some(({ type }) => type === "message");
  let mode = own.mode.value;
  if (flag !== undefined) {
    const named = readMode(String(flag));
    mode = named ?? "ask";
    // This is not added to `guardFaults`, which last until a reload, because /permissions can correct it at once.
    if (!named)
      await say(ctx, `--permissions: ${unknownModeMessage(String(flag))} The mode is ask for now.`, "warning");
  }
  if (settings.permissions.deny.length > 0) (await lazy(() => import("./deny-check.ts"))).checkDeny(dock);
  if (mode !== "always-approve" || mode !== own.mode.value) await own.mode.set(mode);
  if (mode === "auto" && isNew && !isKept && ctx.hasUI) await say(ctx, aboutAuto(dock));
}

export function noteTyped(dock: Dock, own: Permissions): void {
  notePrompts(dock, own.prompts.splice(0));
}

export function aboutAuto(dock: Dock): string {
  const { ctx, settings } = dock;
  const { classifier, model } = settings.permissions;
  const name = model || (ctx.model ? `${ctx.model.provider}/${ctx.model.id}` : "the conversation's model");
  return [
    "Auto is on. Reading, changes in the project that can be undone, and a trusted project's tests and builds run unasked. Deleting your files, sending, installing, secrets, privilege and protected paths always ask.",
    classifier === "rules"
      ? "Any other command asks too. No text goes to a model for this."
      : `Any other command goes to ${name}, with its folder and up to 4,000 characters that you typed. That model can only let it run or ask you.`,
    "With /sandbox strict, such a command runs at once if a checkpoint covers it.",
    "Auto does not guard recursive reads, what a fetch sends, or all that a script does when it is written and then run. /sandbox limits what a command can reach.",
    ...trustNote(dock),
  ].join("\n");
}
