// The text of a goal's receipt, in Markdown. Every line comes from the record, and none from the model's word.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { compactNumber, count, duration, listSome } from "../../../lib/base/text.ts";
import { flowInCheck } from "../../../lib/domain/flows.ts";
import { type Goal, isGoalEntry } from "../../../lib/domain/goal.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { activityOf } from "../../../lib/work/activity/activity.ts";
import { dollars } from "../../../lib/work/models/spend.ts";
import { changesIn, type FileChange } from "./changes.ts";
import { concernsOf, quoted } from "./concerns.ts";
import { type Attempt, attemptIn, callsIn, entriesOf } from "./history.ts";
import { isTestPath } from "./test-syntax.ts";

const MAX_FILES = 20;
const MAX_CONCERNS = 20;
const PAGE = /\.(html?|[jt]sx|vue|svelte|astro|css|s[ac]ss|less|erb|ejs|hbs|njk|twig|jinja2?|cshtml|razor|heex)$/;

export function receiptOf(dock: Dock, goal: Goal): string {
  const entries = entriesOf(dock, goal);
  const { own, unsure, gaps: recordGaps } = changesIn(dock, entries);
  const gaps = [...recordGaps, ...(isPartial(entries) ? ["a part of the goal is in another conversation"] : [])];
  const checkedAt = entries.findLastIndex((entry) => goal.check && attemptIn(entry)?.check?.command === goal.check);
  const result = attemptIn(entries[checkedAt])?.check?.result;
  const late = result ? changesIn(dock, entries.slice(checkedAt)) : undefined;
  const open = goal.steps.filter(({ done }) => !done).map(({ text }) => quoted(dock, text, 80));
  const names = (changes: FileChange[]): string[] => [...new Set(changes.map(({ name }) => name))];
  const listed = (lead: string, changes: FileChange[]): string | false =>
    changes.length > 0 &&
    `${lead}: ${listSome(
      names(changes).map((name) => quoted(dock, name)),
      5,
    )}`;
  const concerns = [
    ...concernsOf(dock, goal, own).map(({ text }) => text),
    ...concernsOf(dock, goal, unsure).map(({ text }) => `${text}, by a background job or by you`),
  ];
  const ending = goal.status === "budgetLimited" ? "out of budget" : goal.status;
  return [
    section(`Receipt: goal ${ending}`, [
      goal.reason && `${goal.status === "complete" ? "The model says" : "Reason"}: ${quoted(dock, goal.reason, 400)}`,
      filesLine(dock, own, gaps, unsure.length > 0),
      listed("Changed while a background job ran, by it or by you", unsure),
      goal.check ? `Check: ${quoted(dock, goal.check)} ${result ?? "was not run"}` : "Check: none",
      `Time: ${duration(goal.activeMs)} · Cost: ${dollars(goal.cost ?? 0)} · Tokens: ${compactNumber(goal.tokens)}`,
    ]),
    section("Look at these:", [
      ...concerns.slice(0, MAX_CONCERNS),
      concerns.length > MAX_CONCERNS && `and ${concerns.length - MAX_CONCERNS} more`,
    ]),
    section("Not verified:", [
      !goal.check && "The work as a whole: the goal has no check",
      goal.check && result !== "passed" && "The work as a whole: the check has not passed",
      late && listed("Changed after the last check", [...late.own, ...late.unsure]),
      open.length > 0 && `${count(open.length, "open step")}: ${listSome(open, 5)}`,
      listed("Pages that no probe saw after their change", unseenPages(dock, entries)),
      gaps.length > 0 && "Whether tests or the check were changed where checkpoints did not see it",
      activityOf(dock).pending &&
        `Work that still runs in the background: ${dock.ctx.hasUI ? "see /ps" : "it ends with pi"}`,
    ]),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function section(heading: string, lines: (string | false | undefined)[]): string {
  const items = lines.filter(Boolean).map((line) => `- ${line}`);
  return items.length > 0 ? [heading, ...items].join("\n") : "";
}

function filesLine(dock: Dock, changes: FileChange[], gaps: string[], hasUnsure: boolean): string {
  const sorted = changes.toSorted((a, b) => a.name.localeCompare(b.name));
  const files = [...Map.groupBy(sorted, ({ name }) => name)].flatMap(([name, own]) => {
    const [isNew, isGone] = [own[0]?.kind === "added", own.at(-1)?.kind === "deleted"];
    return isNew && isGone ? [] : `${quoted(dock, name)}${isNew ? " (new)" : isGone ? " (deleted)" : ""}`;
  });
  const why = gaps.join("; ");
  if (files.length === 0)
    return `Files changed: ${why ? `not known, as ${why}` : hasUnsure ? "see the next line" : "none"}`;
  return `Files changed (${files.length}): ${listSome(files, MAX_FILES)}${why && `. The list is incomplete: ${why}`}`;
}

/** Whether the goal was carried here from another conversation, as by `/crop`, without all of its record. */
function isPartial(entries: SessionEntry[]): boolean {
  const isCropped = entries.some((entry) => entry.type === "custom" && entry.customType === "drydock:crop");
  return isCropped || (entries.find(isGoalEntry)?.data?.value?.tokens ?? 0) > 0;
}

/** Which address shows a file is not known, so any look at a page counts for all earlier changes. */
function unseenPages(dock: Dock, entries: SessionEntry[]): FileChange[] {
  const looks = callsIn(entries, "probe").filter(
    ({ input }) =>
      input.flow || input.steps || input.outline || (input.action !== "errors" && input.action !== "config"),
  );
  const ids = new Set(looks.map(({ id }) => id));
  const isReplay = ({ check }: Attempt = {}): boolean =>
    check?.result === "passed" && Boolean(flowInCheck(check.command));
  const seenAt = entries.findLastIndex(
    (it) =>
      isReplay(attemptIn(it)) ||
      (it.type === "message" &&
        it.message.role === "toolResult" &&
        !it.message.isError &&
        ids.has(it.message.toolCallId)),
  );
  const { own } = changesIn(dock, entries.slice(seenAt + 1));
  return own.filter(({ name, kind }) => kind !== "deleted" && PAGE.test(name) && !isTestPath(name));
}
