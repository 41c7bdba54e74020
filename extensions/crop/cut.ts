// Removes a range of entries from a branch, but keeps the state that they set: the system prompt, the settings and the
// goal.
import { randomUUID } from "node:crypto";
import { type AssistantMessage, getCurrentSystemMessage } from "@earendil-works/pi-ai";
import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../lib/base/schema.ts";
import { GOAL_ENTRY, type GoalData, goalOn, isGoalEntry } from "../../lib/domain/goal.ts";
import { holdsPromptHashes } from "../../lib/session/user-input.ts";
import { withoutSignedThinking } from "../../lib/work/models/thinking.ts";
import type { Gap } from "./turns.ts";

const DROPPED_TYPES = new Set(["label", "session_info", "compaction"]);

/** Entries keep their ids and times. `extra` goes at the end. */
export function cut(original: SessionEntry[], { start, end }: Gap, extra: SessionEntry[] = []): SessionEntry[] {
  const branch = withValidThinking(original, { start, end });
  const gap = branch.slice(start, end);
  const entries = [
    ...branch.slice(0, start),
    ...(start === 0
      ? mergedSystemMessage(gap)
      : gap.filter((it) => it.type === "message" && it.message.role === "system")),
    ...settingsIn(gap),
    ...goalAfter(branch.slice(0, end)),
    ...branch.slice(end),
  ].filter(({ type }) => !DROPPED_TYPES.has(type));
  // What a compaction spent counted towards the goal, and its entry is gone.
  if (goalOn(entries)?.tokens !== goalOn(branch)?.tokens) entries.push(...goalAfter(branch));
  const ids = new Set(entries.map(({ id }) => id));
  return [...entries, ...extra]
    .filter((entry) => entry.type !== "context_edit" || ids.has(entry.targetId))
    .map((entry, at, all) => ({ ...entry, parentId: all[at - 1]?.id ?? null }));
}

/** Drops the signed thinking that follows the first change to what the model saw: the gap, or an undone compaction. */
function withValidThinking(branch: SessionEntry[], { start, end }: Gap): SessionEntry[] {
  const isSent = (it: SessionEntry): boolean =>
    it.type === "message" ? it.message.role !== "system" : it.type === "custom_message" || it.type === "branch_summary";
  const changed = branch.findIndex((it, at) => it.type === "compaction" || (at >= start && at < end && isSent(it)));
  if (changed < 0) return branch;
  const later = new Map(branch.slice(changed).map((entry) => [entry.id, entry]));
  return branch.map((entry) => {
    if (entry.type === "message" && later.has(entry.id))
      return { ...entry, message: withoutSignedThinking(entry.message) };
    if (entry.type !== "context_edit" || !entry.replacement) return entry;
    const target = later.get(entry.targetId);
    if (target?.type !== "message") return entry;
    const { content } = withoutSignedThinking({
      ...target.message,
      ...entry.replacement,
    } as AssistantMessage) as AssistantMessage;
    return { ...entry, replacement: { content } };
  });
}

export function customEntry(customType: string, data: unknown, timestamp: string): CustomEntry {
  return { type: "custom", id: randomUUID().slice(0, 8), parentId: null, timestamp, customType, data };
}

/** pi stores the prompt and the tools as a first system message and patches to it. A new start needs them as one. */
function mergedSystemMessage(gap: SessionEntry[]): SessionEntry[] {
  const found = gap.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "system" ? [{ entry, message: entry.message }] : [],
  );
  const folded = getCurrentSystemMessage(found.map(({ message }) => message));
  if (!folded || !found[0]) return [];
  // pi turns on an extension's tool that the branch never mentions.
  const toolsRemoved = found
    .flatMap(({ message }) => message.toolsRemoved ?? [])
    .filter(({ name }) => !folded.toolsAdded?.some((tool) => tool.name === name));
  return [{ ...found[0].entry, message: { ...folded, ...(toolsRemoved.length > 0 && { toolsRemoved }) } }];
}

/** The latest entry of each setting, and the entries that edit or mark other turns. */
function settingsIn(gap: SessionEntry[]): SessionEntry[] {
  const latest = new Map(gap.map((entry) => [settingOf(entry), entry]));
  latest.delete(undefined);
  return gap.filter((it) => latest.get(settingOf(it)) === it || it.type === "context_edit" || holdsPromptHashes(it));
}

/** Of our entries, those of `dock.state` have a `value`; the rest record events. Another extension's count as state. */
function settingOf(entry: SessionEntry): string | undefined {
  if (entry.type === "model_change" || entry.type === "thinking_level_change") return entry.type;
  if (entry.type !== "custom" || isGoalEntry(entry)) return undefined;
  const { customType, data } = entry;
  return !customType.startsWith("drydock:") || (isRecord(data) && "value" in data) ? `custom ${customType}` : undefined;
}

/** The goal with its use so far, dated where that count ends so that its clock runs on from there. */
function goalAfter(branch: SessionEntry[]): SessionEntry[] {
  const last = branch.findLast((entry) => entry.type === "message" || isGoalEntry(entry));
  if (!last || !branch.some(isGoalEntry)) return [];
  return [customEntry(GOAL_ENTRY, { version: 1, value: goalOn(branch) ?? null } satisfies GoalData, last.timestamp)];
}
