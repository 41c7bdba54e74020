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
import { NOT_TRUSTED, TRUST_COMMAND } from "../../lib/work/trust/words.ts";
import type { Mode, Permissions } from "./state.ts";

const MODES: Mode[] = ["ask", "auto", "always-approve"];

const MEANING: Record<Mode, string> = {
  ask: "the agent asks you before every change and command",
  auto: "safe steps run, and risky ones ask you first",
  "always-approve": "nothing asks for permission",
};

const RULES_ONLY = "Unclear commands ask too. No text goes to a model for this.";

export function heading(mode: Mode): string {
  return `Permissions: ${mode} (${MEANING[mode]}).`;
}

/** What someone who turns Auto on must know about trust, if anything. */
export function trustNote(dock: Dock): string[] {
  if (isTrustedByUser(dock)) return [];
  return [`${NOT_TRUSTED}, so its tests ask too. ${TRUST_COMMAND} trusts it.`];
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

/** What someone who turns Auto on must know, in four short lines. */
export function aboutAuto(dock: Dock): string {
  const [trust = "This project is trusted, so its tests and builds run unasked."] = trustNote(dock);
  const model = judgingModel(dock);
  return [
    "Auto is on: reading, and edits that can be undone, run without asking.",
    "Deleting, installing, sending data and secrets ask first. More: /permissions",
    model ? `Unclear commands and your recent words go to ${model} to judge.` : RULES_ONLY,
    trust,
  ].join("\n");
}

/** The rest, for `/permissions` alone. */
export function moreAboutAuto(dock: Dock): string[] {
  const model = judgingModel(dock);
  return [
    model
      ? `An unclear command goes to ${model}, with its folder and the last 4,000 characters that you typed. That model can only let it run or ask you.`
      : RULES_ONLY,
    "Auto can miss a secret in a search of a whole folder, what a web request sends, and what a script does. /sandbox limits what a command can reach.",
    ...trustNote(dock),
  ];
}

function judgingModel({ ctx, settings }: Dock): string | undefined {
  const { classifier, model } = settings.permissions;
  if (classifier === "rules") return undefined;
  return model || (ctx.model ? `${ctx.model.provider}/${ctx.model.id}` : "the conversation's model");
}
