// Tells from the branch whether the model makes no progress: it calls no tool, or repeats the same calls.
import { contentText, type ToolResultMessage } from "@earendil-works/pi-ai";
import type { CustomMessageEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { isGoalEntry } from "../../lib/domain/goal.ts";
import { REMINDER, type ReminderDetails } from "./messages.ts";
import { withoutIds, withoutNoise } from "./noise.ts";
import { TOOLS } from "./store.ts";

const IDLE_CONTINUATIONS = 2;
const REPEATS = 3;
const LONGEST_CYCLE = 8;
/** A pipe, as in `npm test | tail`, hides a command's exit code. */
const READS_AS_FAILURE = /(?<!\b(?:0|no) )\b(?:\w*errors?|fail(?:ed|ing|ures?)?)\b(?!:? 0\b)/i;

type Content = CustomMessageEntry["content"];
type Result = { content: Content; details?: unknown };

/** In the output of a command that succeeded, a timing may be the very thing that is measured. */
function comparableText(content: Content, failed: boolean): string {
  const parts = typeof content === "string" ? [content] : content.map((it) => (it.type === "text" ? it.text : it.data));
  const text = parts.join("\n");
  return failed || READS_AS_FAILURE.test(text) ? withoutNoise(text) : withoutIds(text);
}

/** The first line of a job's result says how long it took. */
function comparableResult({ content, details }: Result): string {
  const { failed, output } = (details ?? {}) as { failed?: boolean; output?: string };
  return failed === false && output !== undefined ? comparableText(output, false) : comparableText(content, true);
}

/** The list grows with every job, also when each is the same as the last. */
function isJobList({ toolName, content }: ToolResultMessage): boolean {
  return toolName === "job" && contentText(content).includes("\n<jobs>\n");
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

/** Whether the latest turns with calls are one cycle, three times over. `arriving` are results that the branch lacks yet. */
export function isRepeating(branch: SessionEntry[], arriving: Result[] = []): boolean {
  const turns: string[] = [];
  let results = arriving.map(comparableResult).reverse();
  for (const entry of entriesSinceUserInput(branch)) {
    if (turns.length === REPEATS * LONGEST_CYCLE) break;
    // A job's result is part of what its call gave.
    if (entry.type === "custom_message" && entry.display) results.push(comparableResult(entry));
    if (entry.type !== "message") continue;
    const { message } = entry;
    // The goal tools report the tokens, which always differ.
    if (message.role === "toolResult" && (message.isError || !TOOLS.includes(message.toolName))) {
      // How much a job had printed when it went to the background is a matter of chance.
      const isJob = !message.isError && "jobId" in Object(message.details);
      const failed = message.isError || "stoppedJobId" in Object(message.details);
      results.push(isJob || isJobList(message) ? "" : comparableText(message.content, failed));
    }
    if (message.role !== "assistant") continue;
    const calls = message.content.flatMap((part) => (part.type === "toolCall" ? [[part.name, part.arguments]] : []));
    if (calls.length === 0) continue;
    turns.push(withoutIds(JSON.stringify(calls)) + JSON.stringify(results));
    results = [];
  }
  for (let cycle = 1; cycle * REPEATS <= turns.length; cycle++) {
    if (turns.slice(0, cycle * REPEATS).every((turn, at) => turn === turns[at % cycle])) return true;
  }
  return false;
}
