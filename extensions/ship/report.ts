// What people read: the progress line and the summary.

import { codeSpan, compactNumber, count, oneLine } from "../../lib/base/text.ts";
import { type Finding, type Journey, openItems, STAGES, stagesOf } from "./journey.ts";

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

export function progressLine(journey: Journey, spent: Journey["spent"]): string {
  const [{ stage }, stages] = [journey, stagesOf(journey)];
  return `${stage} ${stages.indexOf(stage ?? "comment") + 1}/${stages.length} · ${spendLine(spent)}`;
}

export function describeFinding({ file, line, severity, title }: Finding): string {
  return `${codeSpan(`${file}:${line}`)} ${oneLine(title)} (${severity})`;
}

export function titleOf({ card, description }: Journey): string | undefined {
  const title = card ? `${card.key} ${card.summary}` : description?.split("\n")[0];
  return title && oneLine(title, 120);
}

/**
 * Whether it ended as /ship means it to: in a pull request, with nothing left open. The stages `commit`, `ci` and
 * `mergeable` leave a point open for each condition that does not hold.
 */
export function isShipped(journey: Journey): boolean {
  const { stage, pr, watch } = journey;
  if (watch?.ended) return watch.ended === "merged";
  return (!stage || isIdle(journey)) && pr !== undefined && openItems(journey).length === 0;
}

/** The pull request has been judged, and is only watched. */
function isIdle({ stage, watch, stopped }: Journey): boolean {
  return stage === "watch" && watch?.seen !== undefined && !stopped;
}

export function headline(journey: Journey, running: boolean): string {
  const { stage, stopped, pr, watch } = journey;
  const name = oneLine(journey.card?.key ?? journey.branch ?? titleOf(journey) ?? journey.key ?? "this branch", 80);
  if (running && !isIdle(journey)) return `Shipping ${name}: at ${stage}.`;
  if (stage && !running) return `Stopped shipping ${name} at ${stage}. ${stopped ?? "pi ended while it ran."}`;
  if (!pr) return `Finished ${name}, with no pull request.`;
  if (watch?.ended) return `${name} was ${watch.ended}: ${pr.url}`;
  if (isShipped(journey)) return `Shipped ${name}: ${pr.url}`;
  return `${count(openItems(journey).length, "point")} open on ${name}: ${pr.url}`;
}

function nextStep({ stage, pr, watch }: Journey, running: boolean): string {
  if (running) return stage === "watch" ? "\nIt is being watched. Esc stops that." : "";
  // A long summary pushes its first line off a small screen.
  if (stage) return `\nIt stopped at ${stage}. Go on with /ship resume.`;
  return pr && !watch?.ended ? "\n/ship watch looks after it until it is merged." : "";
}

export function summary(journey: Journey, running = false): string {
  const { stage, outcomes, watch, concerns = [] } = journey;
  const open = watch?.ended ? [] : openItems(journey);
  const isJudged = !watch?.ended && (!stage || isIdle(journey));
  const awaits = (isJudged && outcomes.mergeable?.awaits) || [];
  return [
    headline(journey, running),
    open.length > 0 && `Left open:\n${bullets(open)}`,
    concerns.length > 0 && `Look at these:\n${bullets(concerns)}`,
    awaits.length > 0 && `Only a person can give: ${awaits.join("; ")}.`,
    stageLines(journey)
      .map((line) => `- ${oneLine(line, MAX_STAGE_CHARS)}`)
      .join("\n"),
    `Spent: ${spendLine(journey.spent)}${nextStep(journey, running)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
