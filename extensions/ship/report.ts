// What people read: the progress line and the summary.

import { codeSpan, compactNumber, count, oneLine } from "../../lib/base/text.ts";
import { type Finding, type Journey, openItems, STAGES } from "./journey.ts";

export const MAX_LISTED = 40;
/** There is room for the files that a commit left out, each with its reason. */
const MAX_STAGE_CHARS = 12_000;

function spendLine({ tokens, cost }: Journey["spent"]): string {
  return `$${cost.toFixed(2)} · ${compactNumber(tokens)} tokens`;
}

export function bullets(items: string[], asText = (line: string): string => line): string {
  const rest = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED), ...rest].map((item) => `- ${asText(oneLine(item, 400))}`).join("\n");
}

/** The tests ran on the files that are here, and a checkout of the branch lacks these. */
export function testedWith({ leftOut = [] }: Journey): string {
  return leftOut.length > 0 ? `, with ${count(leftOut.length, "file")} that the commit leaves out` : "";
}

function stageLines(journey: Journey): string[] {
  return STAGES.flatMap((stage) => {
    const outcome = journey.outcomes[stage];
    if (!outcome) return [];
    const caveat = stage === "test" && !outcome.skipped && journey.outcomes.commit ? testedWith(journey) : "";
    return `${stage}: ${outcome.skipped ? "skipped, " : ""}${outcome.text}${caveat}${outcome.note ? `; ${outcome.note}` : ""}`;
  });
}

export function progressLine({ stage }: Journey, spent: Journey["spent"]): string {
  return `${stage} ${STAGES.indexOf(stage ?? "comment") + 1}/${STAGES.length} · ${spendLine(spent)}`;
}

export function describeFinding({ file, line, severity, title }: Finding): string {
  return `${codeSpan(`${file}:${line}`)} ${oneLine(title)} (${severity})`;
}

export function titleOf({ card, description }: Journey): string | undefined {
  const title = card ? `${card.key} ${card.summary}` : description?.split("\n")[0];
  return title && oneLine(title, 120);
}

/** Whether it ended as /ship means it to: in a pull request, with nothing left open. */
export function isShipped(journey: Journey): boolean {
  return !journey.stage && journey.pr !== undefined && openItems(journey).length === 0;
}

function headline(journey: Journey, running: boolean): string {
  const { stage, stopped, pr } = journey;
  const name = oneLine(journey.card?.key ?? journey.branch ?? titleOf(journey) ?? journey.key ?? "this branch", 80);
  if (running) return `Shipping ${name}: at ${stage}.`;
  if (stage) return `Stopped shipping ${name} at ${stage}. ${stopped ?? "pi ended while it ran."}`;
  if (!pr) return `Finished ${name}, with no pull request.`;
  const open = openItems(journey).length;
  return `Shipped ${name}${open > 0 ? `, with ${count(open, "point")} left open` : ""}: ${pr.url}`;
}

export function summary(journey: Journey, running = false): string {
  const open = openItems(journey);
  return [
    headline(journey, running),
    stageLines(journey)
      .map((line) => `- ${oneLine(line, MAX_STAGE_CHARS)}`)
      .join("\n"),
    open.length > 0 && `Left open:\n${bullets(open)}`,
    `Spent: ${spendLine(journey.spent)}${journey.stage && !running ? "\nGo on with /ship resume." : ""}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
