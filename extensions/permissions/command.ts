import type { ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine, stripControls } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { type ApprovalScope, approvalsOf, changeApprovals } from "./approvals.ts";
import help from "./help.json" with { type: "json" };
import { decisionsOn } from "./log.ts";
import { aboutAuto, heading, moreAboutAuto, readMode, unknownModeMessage } from "./modes.ts";
import { savingsLines } from "./savings.ts";
import type { Permissions } from "./state.ts";

const LATEST = 20;

export async function runCommand(
  dock: Dock,
  own: Permissions,
  typed: string,
  ctx: ExtensionCommandContext,
): Promise<void> {
  if (!typed.trim()) return overview(dock, own, ctx);
  const mode = readMode(typed);
  if (!mode) throw usageError(help.permissions, unknownModeMessage(typed));
  if (mode === "always-approve" && editorOf(dock)) {
    throw new Error("An editor cannot choose always-approve. Set drydock.permissions.mode in your pi settings.");
  }
  await own.mode.set(mode);
  await say(ctx, mode === "auto" ? aboutAuto(dock) : heading(mode));
}

async function overview(dock: Dock, own: Permissions, ctx: ExtensionCommandContext): Promise<void> {
  const { deny } = dock.settings.permissions;
  const head = [
    heading(own.mode.value),
    ...(ctx.mode === "tui" ? ["F2 goes to the next mode."] : []),
    ...(own.mode.value === "auto" ? moreAboutAuto(dock) : []),
    ...(deny.length > 0 ? [`Denied by settings: ${deny.join(", ")}`] : []),
  ];
  for (;;) {
    const rows = Object.entries(await approvalsOf(dock, own)).flatMap(([span, patterns]) =>
      patterns.map((pattern) => ({
        span: span as ApprovalScope,
        pattern,
        label: stripControls(`${pattern} for this ${span}`),
      })),
    );
    if (rows.length === 0 || !ctx.hasUI) {
      const listed = rows.length > 0 ? rows.map(({ label }) => `Allowed: ${label}`) : ["No approval is remembered."];
      return say(ctx, [...head, ...listed, "Change it with /permissions ask, auto or always-approve."].join("\n"));
    }
    const options = ["Close", ...rows.map(({ label }) => `Remove ${label}`)];
    const picked = await queueDialog(dock, undefined, (ui, signal) =>
      ui.select(stripControls(head.join("\n")), options, { signal }),
    );
    const row = rows[options.indexOf(picked ?? "Close") - 1];
    if (!row) return;
    await changeApprovals(dock, own, row.span, (patterns) => patterns.filter((it) => it !== row.pattern));
  }
}

export async function showLog(dock: Dock, own: Permissions, ctx: ExtensionContext): Promise<void> {
  const all = decisionsOn(ctx);
  if (all.length === 0) return say(ctx, "No decisions yet. They are recorded in the modes ask and auto.");
  const totals = (key: "outcome" | "decider"): string =>
    [...Map.groupBy(all, (it) => it[key])].map(([name, some]) => `${name} ${some.length}`).join(", ");
  const latest = all.slice(-LATEST).map((it) => ({ ...it, tool: oneLine(it.tool, 20) }));
  const width = Math.max(...latest.map(({ tool }) => tool.length));
  const rows = latest.map(({ tool, outcome, decider, reason, rule, ms }) => {
    const why = rule === reason ? reason : `${reason} (${rule})`;
    return `${outcome.padEnd(8)}${tool.padEnd(width)}  ${decider.padEnd(11)}${why} ${Math.round(ms)} ms`;
  });
  const sums = `${count(all.length, "decision")}: ${totals("outcome")}. Decided by: ${totals("decider")}.`;
  const savings = savingsLines(dock, all, Object.values(await approvalsOf(dock, own)).flat());
  // The sums come last, where a small terminal still shows them.
  return say(ctx, [...rows, "", sums, ...savings].join("\n"));
}
