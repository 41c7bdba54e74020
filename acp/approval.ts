// The gate's dialog as one permission request.

import type { PermissionOptionKind, ToolCallContent } from "@agentclientprotocol/sdk";
import { fenced, oneLine, stripControls } from "../lib/base/text.ts";
import { detailsOf } from "../lib/domain/edit/details.ts";
import { readEditable } from "../lib/domain/edit/file.ts";
import { type Edit, planEdits } from "../lib/domain/edit/plan.ts";
import type { Dock } from "../lib/session/dock.ts";
import { revealed } from "../lib/ui/question-rows.ts";
import { valueLines } from "../lib/ui/value-lines.ts";
import type { Approval } from "../lib/work/gate/approval.ts";
import type { Choice } from "../lib/work/gate/rule.ts";
import { toolsOf } from "../lib/work/gate/toolbox.ts";
import { describeCall, type ToolCalls, textContent } from "./calls.ts";
import type { ClientChannel } from "./client-channel.ts";
import { diffOf, hunksIn, MAX_DIFF_BYTES, textAt } from "./diffs.ts";
import { asMarkdown } from "./markdown.ts";

const KINDS: Record<Choice["effect"], PermissionOptionKind> = {
  allow: "allow_once",
  remember: "allow_always",
  reject: "reject_once",
};

export async function approve(
  channel: ClientChannel,
  calls: ToolCalls,
  dock: Dock,
  approval: Approval,
  signal: AbortSignal,
): Promise<Choice | undefined> {
  const { facts, reasons } = approval;
  const choices = approval.choices.filter(({ typed }) => channel.hasForms || !typed);
  const options = choices.map(({ label, effect }) => ({ name: stripControls(label), kind: KINDS[effect] }));
  const call = describeCall(facts.id, facts.tool, facts.input, facts.cwd);
  const content = [...(await contentOf(dock, approval)), textContent(asMarkdown(reasons))];
  if (facts.lane || !calls.has(facts.id)) {
    const title = facts.lane ? `Lane ${oneLine(facts.lane.label, 40)}: ${call.title}` : call.title;
    return choices[(await channel.question({ ...call, title, content }, options, signal)) ?? -1];
  }
  const choice = choices[(await channel.permission({ ...call, content, status: "pending" }, options, signal)) ?? -1];
  if (choice && choice.effect !== "reject") calls.resume(facts.id);
  return choice;
}

/** The diff of a file change. Where its effect is not known for sure, all of the call's arguments. */
async function contentOf(dock: Dock, approval: Approval): Promise<ToolCallContent[]> {
  const { facts, subject } = approval;
  const [path] = facts.writes;
  if (!path || facts.done || facts.says) return subject ? [textContent(fenced(subject))] : [];
  const diffs = await diffsOf(dock, path, approval).catch(() => []);
  return diffs.length > 0 ? diffs : [textContent(fenced(revealed(valueLines({ ...facts.input, path }).join("\n"))))];
}

async function diffsOf(dock: Dock, path: string, { facts, change }: Approval): Promise<ToolCallContent[]> {
  const { tool, input, lane } = facts;
  const now = textAt(path);
  if (change && change.before.length <= MAX_DIFF_BYTES)
    return [diffOf(path, now === null ? null : change.before, change.after)];
  const isPis = dock.pi.getAllTools().find(({ name }) => name === tool)?.sourceInfo.source === "builtin";
  if (!lane && !isPis && !toolsOf(dock).own(tool)) return [];
  if (tool === "write") return now === undefined ? [] : [diffOf(path, now, String(input.content))];
  const plan = planEdits((await readEditable(path)).bytes, input.edits as Edit[]);
  return typeof now === "string" ? [diffOf(path, now, plan.after.toString())] : hunksIn(path, detailsOf(path, plan));
}
