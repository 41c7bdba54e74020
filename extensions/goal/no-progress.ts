// Tells from the branch whether the model makes no progress: it calls no tool, or repeats the same calls.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isGoalEntry } from "../../lib/domain/goal.ts";
import { REMINDER, type ReminderDetails } from "./messages.ts";
import { TOOLS } from "./store.ts";

const IDLE_CONTINUATIONS = 2;
const REPEATS = 3;
const LONGEST_CYCLE = 8;
/** These differ between two runs of one command even when nothing has changed. */
const IDS = /\b(?:job|pi-bash)-[0-9a-f]+/g;
const TIMINGS = /\b\d{1,9}(?:\.\d{1,9})? ?m?s\b|\bduration_ms:? [\d.]+/g;

/** In the output of a command that succeeded, a timing may be the very thing that is measured. */
function comparableText(content: unknown, untimed: boolean): string {
  const text = JSON.stringify(content).replaceAll("\\n", " ").replace(IDS, "");
  return untimed ? text.replace(TIMINGS, "") : text;
}

function reminderKindOf(entry: SessionEntry): ReminderDetails["kind"] | undefined {
  if (entry.type !== "custom_message" || entry.customType !== REMINDER) return undefined;
  return (entry.details as ReminderDetails).kind;
}

/** Newest first, back to the user's last message or to when the goal was not active. */
function* entriesSinceUserInput(branch: SessionEntry[]): Generator<SessionEntry> {
  for (const entry of branch.toReversed()) {
    if (reminderKindOf(entry) === "start" || (entry.type === "message" && entry.message.role === "user")) return;
    if (isGoalEntry(entry) && entry.data?.value?.status !== "active") return;
    yield entry;
  }
}

export function makesNoCalls(branch: SessionEntry[]): boolean {
  let continuations = 0;
  for (const entry of entriesSinceUserInput(branch)) {
    if (entry.type === "message" && entry.message.role === "toolResult") break;
    if (reminderKindOf(entry) === "continue") continuations++;
  }
  return continuations >= IDLE_CONTINUATIONS;
}

/** Whether the latest turns with calls are one cycle, three times over. */
export function isRepeating(branch: SessionEntry[]): boolean {
  const turns: string[] = [];
  let results: string[] = [];
  for (const entry of entriesSinceUserInput(branch)) {
    if (turns.length === REPEATS * LONGEST_CYCLE) break;
    // A job's result is part of what its call gave.
    if (entry.type === "custom_message" && entry.display) results.push(comparableText(entry.content, true));
    if (entry.type !== "message") continue;
    const { message } = entry;
    // The goal tools report the tokens, which always differ.
    if (message.role === "toolResult" && (message.isError || !TOOLS.includes(message.toolName))) {
      results.push(comparableText(message.content, message.isError));
    }
    if (message.role !== "assistant") continue;
    const calls = message.content.flatMap((part) => (part.type === "toolCall" ? [[part.name, part.arguments]] : []));
    if (calls.length === 0) continue;
    turns.push(JSON.stringify([calls, results]));
    results = [];
  }
  for (let cycle = 1; cycle * REPEATS <= turns.length; cycle++) {
    if (turns.slice(0, cycle * REPEATS).every((turn, at) => turn === turns[at % cycle])) return true;
  }
  return false;
}
