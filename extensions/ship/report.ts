// What people read: the progress line, the summary, and the pull request's text.

import { codeSpan, compactNumber, count, listSome, oneLine } from "../../lib/base/text.ts";
import { describeRatings } from "../../lib/domain/criteria/verify.ts";
import { type Finding, type Journey, openItems, STAGES, type StageName } from "./journey.ts";

const MAX_LISTED = 40;
/** GitHub takes 65,536 characters. This leaves room for the other sections. */
const MAX_RATINGS_CHARS = 25_000;

function spendLine({ tokens, cost }: Journey["spent"]): string {
  return `$${cost.toFixed(2)} · ${compactNumber(tokens)} tokens`;
}

function bullets(items: string[]): string {
  const rest = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED), ...rest].map((item) => `- ${oneLine(item, 400)}`).join("\n");
}

function stageLines({ outcomes }: Journey, stages: readonly StageName[], withNotes = false): string[] {
  return stages.flatMap((stage) => {
    const outcome = outcomes[stage];
    const note = withNotes && outcome?.note ? `; ${outcome.note}` : "";
    return outcome ? `${stage}: ${outcome.skipped ? "skipped, " : ""}${outcome.text}${note}` : [];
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
    bullets(stageLines(journey, STAGES, true)),
    open.length > 0 && `Left open:\n${bullets(open)}`,
    `Spent: ${spendLine(journey.spent)}${journey.stage && !running ? "\nGo on with /ship resume." : ""}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function pullRequestMarker({ id }: Journey): string {
  return `<!-- pi-drydock ship ${id} -->`;
}

export function pullRequestBody(journey: Journey, subjects: string[]): string {
  const { card, description, ratings, review, unreviewed = [], outcomes } = journey;
  const open = openItems(journey);
  const rated = ratings && describeRatings(ratings);
  const cut =
    rated && rated.length > MAX_RATINGS_CHARS ? `${rated.slice(0, MAX_RATINGS_CHARS).toWellFormed()}…` : rated;
  const sections = [
    card && `${card.key}: ${oneLine(card.summary, 300)}\n${card.url}`,
    description,
    `## Commits\n\n${bullets(subjects)}`,
    `## Acceptance criteria\n\n${cut ?? `Not rated: ${outcomes.verify?.text}.`}`,
    `## Review\n\n${outcomes.review?.skipped ? "Skipped: " : ""}${outcomes.review?.text}.`,
    review?.fixed.length && bullets(review.fixed.map((it) => `Fixed: ${describeFinding(it)}`)),
    unreviewed.length > 0 && `Changed after the last review: ${listSome(unreviewed.map(codeSpan), MAX_LISTED)}.`,
    `## Checks\n\n${bullets(stageLines(journey, ["test", "look"]))}`,
    `## Left open\n\n${open.length > 0 ? bullets(open) : "Nothing."}`,
    `Opened by /ship. The ratings and the review are a model's.\n${pullRequestMarker(journey)}`,
  ];
  // A name in a card or a finding must not notify whoever has it on GitHub.
  return sections
    .filter(Boolean)
    .join("\n\n")
    .replace(/(?<=^|[\s(])@(?=\w)/g, "@\u200b");
}
