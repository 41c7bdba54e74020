// The pull request's title and text.

import { codeSpan, count, listSome, oneLine } from "../../lib/base/text.ts";
import { describeRatings } from "../../lib/domain/criteria/verify.ts";
import { inertMarkdown, inertTitle } from "../../lib/domain/github/inert.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { type Journey, openItems, STAGES } from "./journey.ts";
import { publicCommand, publicPageError, publicRoute, publicTitle } from "./public-text.ts";
import { commitSubjects } from "./remote.ts";
import { bullets, describeFinding, MAX_LISTED, testedWith } from "./report.ts";
import type { Run } from "./run.ts";

/** GitHub takes 65,536 characters. */
const MAX_BODY_CHARS = 64_000;
const MAX_RATINGS_CHARS = 25_000;

export interface PullRequestText {
  title: string;
  body: string;
}

export function pullRequestMarker({ id }: Journey): string {
  return `<!-- pi-drydock ship ${id} -->`;
}

/** Each part is masked before it is cut or escaped, which could leave a secret that the guard no longer knows. */
export async function pullRequestText({ dock, journey: given }: Run): Promise<PullRequestText> {
  const guard = secretGuard(dock);
  const journey = guard.maskAll({ ...given, check: given.check && publicCommand(given.check, given.root) });
  const subjects = guard.maskAll(await commitSubjects(given));
  const title = publicTitle(journey) ?? oneLine(subjects[0] ?? journey.branch ?? "", 120);
  const footer = `Opened by /ship. The ratings and the review are a model's.\n${pullRequestMarker(given)}`;
  return { title: inertTitle(title), body: `${firstLines(sections(journey, subjects), MAX_BODY_CHARS)}\n\n${footer}` };
}

/** The models that rated and reviewed have read the card, so for a restricted one their words are left out too. */
function sections(journey: Journey, subjects: string[]): string {
  const { card, description, review, unreviewed = [], outcomes } = journey;
  const fixed = card?.restricted ? [] : (review?.fixed ?? []);
  return [
    card && `${inertMarkdown(card.restricted ? card.key : `${card.key}: ${oneLine(card.summary, 300)}`)}\n${card.url}`,
    description && inertMarkdown(description),
    `## Commits\n\n${bullets(subjects, inertMarkdown)}`,
    `## Acceptance criteria\n\n${criteria(journey)}`,
    `## Review\n\n${outcomes.review?.skipped ? "Skipped: " : ""}${inertMarkdown(`${outcomes.review?.text}`)}.`,
    bullets(
      fixed.map((it) => `Fixed: ${describeFinding(it)}`),
      inertMarkdown,
    ),
    unreviewed.length > 0 && `Changed after the last review: ${listSome(unreviewed.map(codeSpan), MAX_LISTED)}.`,
    `## Checks\n\n${checks(journey)}`,
    `## Left open\n\n${leftOpen(journey)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function criteria({ card, ratings, outcomes }: Journey): string {
  if (!ratings) return `Not rated: ${outcomes.verify?.text}.`;
  if (card?.restricted) return `${outcomes.verify?.text}. They are on the card.`;
  return firstLines(describeRatings(ratings, inertMarkdown), MAX_RATINGS_CHARS);
}

function checks(journey: Journey): string {
  const { check = "", routes = [], outcomes } = journey;
  const pages = listSome([...new Set(routes.map(publicRoute))].map(codeSpan));
  const results = {
    test: `${codeSpan(check)} passed${testedWith(journey)}`,
    look: `${count(outcomes.look?.open?.length ?? 0, "browser error")} on ${pages}`,
  };
  return (["test", "look"] as const)
    .flatMap((stage) => {
      const outcome = outcomes[stage];
      return outcome
        ? `- ${stage}: ${outcome.skipped ? `skipped, ${inertMarkdown(outcome.text)}` : results[stage]}`
        : [];
    })
    .join("\n");
}

function leftOpen(journey: Journey): string {
  const { length } = openItems(journey);
  if (length === 0) return "Nothing.";
  if (journey.card?.restricted) return `${count(length, "point")}, not listed because the card is restricted.`;
  const items = STAGES.flatMap((stage) => {
    const open = journey.outcomes[stage]?.open ?? [];
    return stage === "look" ? open.map(publicPageError) : open;
  });
  return bullets(items, inertMarkdown);
}

/** A cut within a line could open a code span, and make what is in it live. */
function firstLines(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, text.lastIndexOf("\n", max))}\n\n…` : text;
}
