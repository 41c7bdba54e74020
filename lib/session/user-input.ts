// Which words of a conversation the user typed. pi stores an extension's user message just as it stores theirs.
import { createHash } from "node:crypto";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../base/text.ts";
import type { Dock } from "./dock.ts";

const ENTRY = "drydock:typed";
const TITLE_CHARS = 100;

/**
 * A prompt is recorded as a hash and matched against the branch's messages, so one that `/tree` left behind does not
 * count. A command has no message, so its text is recorded.
 */
type InputRecord = { marks: PromptHash[] } | { command: string };
type PromptHash = { length: number; sha256: string };

const digest = (text: string): string => createHash("sha256").update(text).digest("hex");

export function notePrompts({ pi }: Dock, prompts: string[]): void {
  const marks = prompts.map((text) => ({ length: text.length, sha256: digest(text) }));
  if (marks.length > 0) pi.appendEntry(ENTRY, { version: 1, marks });
}

/**
 * For a slash command that sets the agent to work: it is the user's request, though the model gets other words. pi lists
 * a conversation by its name or its first user message, so one that has neither is named `title`.
 */
export function noteCommand({ pi, ctx }: Dock, command: string, title = command): void {
  const hasTitle = ctx.sessionManager
    .getEntries()
    .some((it) => it.type === "session_info" || (it.type === "message" && it.message.role === "user"));
  if (!hasTitle) pi.setSessionName(asTitle(title));
  pi.appendEntry(ENTRY, { version: 1, command });
}

export function asTitle(command: string): string {
  return oneLine(command, TITLE_CHARS);
}

/** The command, if the entry is one that `noteCommand` wrote. */
export function commandIn(entry: SessionEntry): string | undefined {
  return entry.type === "custom" && entry.customType === ENTRY
    ? (entry.data as { command?: string }).command
    : undefined;
}

/**
 * Whether an entry records prompt hashes. It may be several turns away from its prompts, so a copy of part of a branch
 * needs all such entries. They hold no text.
 */
export function holdsPromptHashes(entry: SessionEntry): boolean {
  return entry.type === "custom" && entry.customType === ENTRY && "marks" in (entry.data as InputRecord);
}

/** What the user typed on this branch, oldest first, without what pi or an extension added to it. */
export function userInputOn(branch: SessionEntry[]): string[] {
  const noted = (entry: SessionEntry): InputRecord | undefined =>
    entry.type === "custom" && entry.customType === ENTRY ? (entry.data as InputRecord) : undefined;
  const marks = branch.map(noted).flatMap((typed) => (typed && "marks" in typed ? typed.marks : []));
  const digests = new Set(marks.map(({ sha256 }) => sha256));
  const lengths = [...new Set(marks.map(({ length }) => length))].sort((a, b) => b - a);
  return branch.flatMap((entry) => {
    const typed = noted(entry);
    if (typed) return "command" in typed ? [typed.command] : [];
    if (entry.type !== "message" || entry.message.role !== "user") return [];
    const { content } = entry.message;
    const text = typeof content === "string" ? content : (content.find((part) => part.type === "text")?.text ?? "");
    const length = lengths.find((it) => it <= text.length && digests.has(digest(text.slice(0, it))));
    return length ? [text.slice(0, length)] : [];
  });
}
