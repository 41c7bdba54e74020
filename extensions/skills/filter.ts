// Keeps disabled skills out of requests. pi's own list of skills is untouched, so `/skill:name` still finds them.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { BeforeAgentStartEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../lib/base/text.ts";
import { readEntry } from "../../lib/domain/repos/store.ts";
import { skillListing } from "../../lib/host/skills.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { withoutSignedThinking } from "../../lib/work/models/thinking.ts";
import { type Disabled, isOff, STORE } from "./store.ts";

interface State {
  /** As last read: a store that breaks in mid-conversation must not bring skills back. */
  disabled: Disabled;
  problem?: string;
}

export async function filterSkills(
  dock: Dock,
  options: BeforeAgentStartEvent["systemPromptOptions"],
  ctx: ExtensionContext,
): Promise<void> {
  const state = dock.service("skills", () => watchHistory(dock));
  try {
    state.disabled = (await readEntry(dock, STORE, ctx.cwd)) ?? [];
    state.problem = undefined;
  } catch (error) {
    const problem = `This repository's choice of skills was not read. ${messageOf(error)}`;
    if (problem !== state.problem) await say(ctx, problem, "warning");
    state.problem = problem;
  }
  const off = options.skills.filter((skill) => isOff(state.disabled, skill.name));
  options.skills = options.skills.filter((skill) => !off.includes(skill));
  // An earlier extension that returned a whole prompt has already turned the list into text.
  for (const skill of off) options.forceSystemPrompt &&= options.forceSystemPrompt.replace(skillListing(skill), "");
}

function watchHistory(dock: Dock): State {
  dock.pi.on("context_with_system", ({ messages }) => ({ messages: withLatestList(messages) }));
  return { disabled: [] };
}

/** It goes by the history alone, so that what was once rewritten stays so when the skill is back, and after a resume. */
function hasLostSkill(lists: (string | null | undefined)[]): boolean {
  const names = lists.map((list): string[] => list?.match(/<name>.*<\/name>/g) ?? []);
  return names.some((later, at) => names[at - 1]?.some((name) => !later.includes(name)));
}

/**
 * pi adds a changed list as a later system message, and sends some models the earlier lists too. Once a skill has
 * left the list, this puts the latest list in the place of the first, and drops the others, and the thinking that was
 * signed under an earlier list.
 */
function withLatestList(messages: AgentMessage[]): AgentMessage[] {
  const lists = messages.filter((it) => it.role === "system").filter((it) => it.sections?.skills !== undefined);
  if (!hasLostSkill(lists.map((it) => it.sections?.skills))) return messages;
  const latest = lists.at(-1)?.sections?.skills;
  const changedAt = messages.findLastIndex((it) => it.role === "system" && lists.includes(it));
  return messages.flatMap((message, at): AgentMessage[] => {
    if (message.role === "assistant" && at < changedAt) return [withoutSignedThinking(message)];
    if (message.role !== "system" || !lists.includes(message)) return [message];
    const sections = { ...message.sections };
    if (message === lists[0] && latest) sections.skills = latest;
    else delete sections.skills;
    const parts = [message.content, Object.keys(sections), message.toolsAdded, message.toolsRemoved];
    return parts.some((part) => part?.length) ? [{ ...message, sections }] : [];
  });
}
