// Tells from the branch whether the model makes no progress: it calls no tool, or repeats the same calls.
import { contentText, type ToolCall, type ToolResultMessage } from "@earendil-works/pi-ai";
import type { CustomMessageEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { isGoalEntry } from "../../lib/domain/goal.ts";
import { REMINDER, type ReminderDetails } from "./messages.ts";
import { withoutIds, withoutNoise } from "./noise.ts";
import { TOOLS } from "./store.ts";

const IDLE_CONTINUATIONS = 2;
const REPEATS = 3;
const LONGEST_CYCLE = 8;
const STALE_TURNS = 12;
/** A pipe, as in `npm test | tail`, hides a command's exit code. */
const READS_AS_FAILURE = /(?<!\b(?:0|no) )\b(?:\w*errors?|fail(?:ed|ing|ures?)?)\b(?!:? 0\b)/i;

type Content = CustomMessageEntry["content"];
type Arrival = { content: Content; details?: unknown };

interface Result {
  content: Content;
  failed: boolean;
}

interface Turn {
  calls: string;
  results: Result[];
}

/** In the output of a command that succeeded, a timing may be the very thing that is measured. */
function comparable({ content, failed }: Result): string {
  const text = contentText(content);
  const pictures = typeof content === "string" ? [] : content.flatMap((it) => (it.type === "image" ? it.data : []));
  return (failed || READS_AS_FAILURE.test(text) ? withoutNoise(text) : withoutIds(text)) + pictures.join();
}

/** The first line of a job's result says how long it took. */
function resultOf({ content, details }: Arrival): Result {
  const { failed, output } = (details ?? {}) as { failed?: boolean; output?: string };
  return failed === false && output !== undefined ? { content: output, failed } : { content, failed: true };
}

/** A call is the same with other words for its reason, or with a longer wait that it did not need. */
function comparableCalls(calls: ToolCall[], results: Result[]): string {
  const timedOut = results.some(({ content }) => /timed out/i.test(contentText(content)));
  const ignored = ["reason", "yield_time_ms", ...(timedOut ? [] : ["timeout"])];
  const given = ({ arguments: args }: ToolCall): unknown =>
    Object.entries(args).filter(([key]) => !ignored.includes(key));
  return withoutIds(JSON.stringify(calls.map((it) => [it.name, given(it)])));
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

/** The latest turns with calls, newest first. */
function latestTurns(branch: SessionEntry[], arriving: Arrival[]): Turn[] {
  const turns: Turn[] = [];
  let results = arriving.map(resultOf).reverse();
  for (const entry of entriesSinceUserInput(branch)) {
    if (turns.length === REPEATS * LONGEST_CYCLE) break;
    // A job's result is part of what its call gave.
    if (entry.type === "custom_message" && entry.display) results.push(resultOf(entry));
    if (entry.type !== "message") continue;
    const { message } = entry;
    // The goal tools report the tokens, which always differ.
    if (message.role === "toolResult" && (message.isError || !TOOLS.includes(message.toolName))) {
      // How much a job had printed when it went to the background is a matter of chance.
      const isJob = !message.isError && "jobId" in Object(message.details);
      const failed = message.isError || "stoppedJobId" in Object(message.details);
      results.push({ content: isJob || isJobList(message) ? "" : message.content, failed });
    }
    if (message.role !== "assistant") continue;
    const calls = message.content.filter((part) => part.type === "toolCall");
    if (calls.length === 0) continue;
    turns.push({ calls: comparableCalls(calls, results), results });
    results = [];
  }
  return turns;
}

function isCycle(turns: Turn[]): boolean {
  const keys = turns.map(({ calls, results }) => calls + JSON.stringify(results.map(comparable)));
  for (let cycle = 1; cycle * REPEATS <= keys.length; cycle++) {
    if (keys.slice(0, cycle * REPEATS).every((key, at) => key === keys[at % cycle])) return true;
  }
  return false;
}

/** Jobs that race, or a timing that varies, make no exact cycle. */
function bringsNothingNew(turns: Turn[]): boolean {
  if (turns.length <= STALE_TURNS) return false;
  const partsOf = ({ calls, results }: Turn): string[] => [
    calls,
    ...results.map(({ content }) => comparable({ content, failed: true })),
  ];
  const earlier = new Set(turns.slice(STALE_TURNS).flatMap(partsOf));
  return turns.slice(0, STALE_TURNS).every((turn) => partsOf(turn).every((part) => earlier.has(part)));
}

/** `arriving` are results that the branch lacks yet. */
export function isRepeating(branch: SessionEntry[], arriving: Arrival[] = []): boolean {
  const turns = latestTurns(branch, arriving);
  const isOld = turns.slice(1).some(({ calls }) => calls === turns[0]?.calls);
  return isOld && (isCycle(turns) || bringsNothingNew(turns));
}
