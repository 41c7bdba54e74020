// Choosing a mode, and telling the user what holds.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../lib/base/paths.ts";
import { findName } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import type { BranchState, Dock, Need } from "../../lib/session/dock.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import { say } from "../../lib/ui/presenter.ts";
import { setGuarding } from "../../lib/work/gate/guard.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { backendOf } from "../../lib/work/sandbox/backend.ts";
import { planFor } from "../../lib/work/sandbox/plan.ts";
import { type Mode, SANDBOX_CHANNEL } from "../../lib/work/sandbox/policy.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";
import help from "./help.json" with { type: "json" };

export interface SandboxControl {
  modes: Mode[];
  choice: BranchState<Mode>;
  /** The mode of `--sandbox`. It also holds when `/tree` goes back to before this start. */
  flag?: Mode;
  /** What `--sandbox` said, if that is no mode. No call runs until the user picks one. */
  badFlag?: string;
  /** Why the session started, until its first mode is settled. */
  opening?: string;
}

export async function needs(dock: Dock): Promise<Need[]> {
  const backend = await backendOf(dock);
  return "fix" in backend ? [{ ...backend, optional: sandboxOf(dock).mode === "off" }] : [];
}

/** Why commands would run unconfined, if they would. */
async function whyNotEnforced(dock: Dock): Promise<string | undefined> {
  const [need] = await needs(dock);
  if (need) return `it needs ${need.what}. ${need.fix}`;
  const bash = dock.pi.getAllTools().find(({ name }) => name === "bash");
  if (!bash || toolsOf(dock).own("bash")) return undefined;
  return `the bash tool comes from ${bash.sourceInfo.path}. Turn that off with \`pi config\`.`;
}

function notEnforced(mode: Mode, why: string): string {
  return `Sandbox ${mode} is not enforced on commands: ${why} The file tools still keep to its limits.`;
}

export async function applyMode(dock: Dock, mode: Mode): Promise<void> {
  dock.pi.events.emit(SANDBOX_CHANNEL, mode);
  // This also puts pi's own bash on our supervisor.
  await setGuarding(dock, "sandbox", mode !== "off");
  const why = mode === "off" ? undefined : await whyNotEnforced(dock);
  if (mode === "off") setStatus(dock, "sandbox", undefined);
  else if (why) setStatus(dock, "sandbox", `sandbox ${mode} (not enforced)`, "sandbox not enforced");
  else setStatus(dock, "sandbox", `sandbox ${mode}`, "sandbox on");
  if (why) await say(dock.ctx, notEnforced(mode, why), "warning");
}

function unknownModeMessage({ modes }: SandboxControl, typed: string): string {
  return `"${oneLine(typed, 40)}" is not a sandbox mode. Use /sandbox ${modes.join("|")}.`;
}

export async function applyFlag(dock: Dock, control: SandboxControl, flag: string): Promise<void> {
  const { opening } = control;
  control.opening = undefined;
  control.flag = findName(control.modes, flag);
  // /reload and /new must not undo what /sandbox chose since the start.
  if ((opening === "reload" || opening === "new") && control.choice.isSet) return;
  if (control.flag) return control.choice.set(control.flag);
  control.badFlag = flag;
  await say(dock.ctx, `--sandbox: ${unknownModeMessage(control, flag)} No tool runs until then.`, "error");
}

export async function sandboxCommand(
  dock: Dock,
  control: SandboxControl,
  args: string,
  ctx: ExtensionContext,
): Promise<void> {
  const before = control.choice.value;
  const mode = args.trim() ? findName(control.modes, args) : before;
  if (!mode) throw usageError(help.sandbox, unknownModeMessage(control, args));
  if (args.trim()) {
    control.badFlag = undefined;
    await control.choice.set(mode);
  }
  const why = await whyNotEnforced(dock);
  if (mode === "off") {
    const lanes = (await needs(dock)).length > 0 ? "" : " Fix lanes still run under workspace.";
    return say(ctx, `Sandbox off.${lanes}`);
  }
  // On a change, entering the mode has said so.
  if (why) return mode === before ? say(ctx, notEnforced(mode, why), "warning") : undefined;
  const root = shortPath((await planFor(dock))?.root ?? ctx.cwd);
  const lines = [
    `Sandbox ${mode}: writes only to ${mode === "read-only" ? "" : `${root} and `}temporary folders.`,
    mode === "strict" && "No network. Home is hidden, apart from the project and toolchains.",
    mode !== before && "Jobs and servers that already run keep the limits they started with.",
  ];
  return say(ctx, lines.filter(Boolean).join("\n"));
}
