// The pull request's title and text.

import { codeSpan, count, listSome, oneLine } from "../../lib/base/text.ts";
import { describeRatings } from "../../lib/domain/criteria/verify.ts";
import { inertMarkdown, inertTitle } from "../../lib/domain/github/inert.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { type Journey, openItems, STAGES } from "./journey.ts";
import { DEV_CRASH, publicCommand, publicPageError, publicRoute, publicTitle } from "./public-text.ts";
import { commitSubjects } from "./remote.ts";
import { bullets, describeFinding, MAX_LISTED, testedWith } from "./report.ts";
import type { Run } from "./run.ts";
import { digest } from "./saved.ts";
import { hasBlocks, type Part, updateBlocks } from "./text/blocks.ts";
import { changedFiles, commitMessages, describeCommits, whereToLook } from "./text/changes.ts";
import { fillTemplate, readTemplate } from "./text/template.ts";
import { withBlocks } from "./text/unmarked.ts";

/** GitHub takes 65,536 characters. The limits of the parts leave room for a template. */
export const MAX_BODY_CHARS = 65_000;
const MAX_CHARS = { changes: 8000, criteria: 20_000, review: 6000, open: 8000 };
const ANY_MARKER = /<!-- pi-drydock ship \S+ -->/;

export interface PullRequestText {
  title: string;
  body: string;
}

export function pullRequestMarker({ id }: Journey): string {
  return `<!-- pi-drydock ship ${id} -->`;
}

/** Whether this journey or an earlier one opened it. */
export function isWrittenByShip(body: string | null): boolean {
  return ANY_MARKER.test(body ?? "") || hasBlocks(body ?? "");
}

/** The text of a new pull request. */
export async function pullRequestText(run: Run): Promise<PullRequestText> {
  const { root, base = "HEAD" } = run.journey;
  const { title, parts } = await written(run);
  const footer = `Opened by /ship. The ratings and the review are a model's.\n${pullRequestMarker(run.journey)}`;
  const template = secretGuard(run.dock).mask((await readTemplate(root, base)) ?? "");
  const filled = fillTemplate(template, parts);
  return { title, body: `${filled.length > MAX_BODY_CHARS ? fillTemplate("", parts) : filled}\n\n${footer}` };
}

/** `body` brought up to date. `edited` names the parts that stay as a person has left them. */
export async function updatedText(run: Run, body: string): Promise<PullRequestText & { edited: string[] }> {
  const { journey } = run;
  const { title, parts } = await written(run);
  const untouched = digest(body) === journey.pr?.digest;
  const marked = hasBlocks(body) ? body : withBlocks(body, parts, await commitSubjects(journey), untouched);
  return { title, ...updateBlocks(marked, parts) };
}

/** Each part is masked before it is cut or escaped, which could leave a secret that the guard no longer knows. */
async function written({ dock, journey: given }: Run): Promise<{ title: string; parts: Part[] }> {
  const guard = secretGuard(dock);
  const journey = guard.maskAll({ ...given, check: given.check && publicCommand(given.check, given.root) });
  const [messages, files] = guard.maskAll(await Promise.all([commitMessages(given), changedFiles(given)]));
  const { description, ratings, outcomes } = journey;
  const title = publicTitle(journey) ?? oneLine(messages[0]?.split("\n")[0] ?? journey.branch ?? "", 120);
  const section = (name: keyof typeof MAX_CHARS, heading: string, text: string, absent?: boolean): Part => ({
    name,
    heading,
    paragraphs: [firstLines(text, MAX_CHARS[name])],
    absent,
  });
  // A journey that only watches cannot tell that the points of an earlier one are settled.
  const knowsNoPoints = journey.watch?.adopted && openItems(journey).length === 0;
  const parts: Part[] = [
    { name: "ticket", paragraphs: ticket(journey), accumulates: true },
    { name: "task", paragraphs: description ? [inertMarkdown(description)] : [], accumulates: true },
    section("changes", "What changed", describeCommits(messages)),
    { name: "where", heading: "Where to look first", paragraphs: [whereToLook(journey, files)] },
    section("criteria", "Acceptance criteria", criteria(journey), !ratings),
    section("review", "Review", reviewed(journey), !outcomes.review),
    { name: "checks", heading: "Checks", paragraphs: [checks(journey)], absent: !outcomes.test },
    section("open", "Left open", leftOpen(journey), knowsNoPoints),
  ];
  return { title: inertTitle(title), parts };
}

/** The closing line is the one live reference in the text, and is made from a number alone. */
function ticket({ card, issue }: Journey): string[] {
  if (issue) return [`Closes #${Number(issue.number)}`];
  if (!card) return [];
  return [`${inertMarkdown(card.restricted ? card.key : `${card.key}: ${oneLine(card.summary, 300)}`)}\n${card.url}`];
}

/** The models that rated and reviewed have read the card, so for a restricted one their words are left out too. */
function criteria({ card, ratings, outcomes }: Journey): string {
  if (!ratings) return outcomes.verify ? `Not rated: ${outcomes.verify.text}.` : "Not rated.";
  if (card?.restricted) return `${outcomes.verify?.text}. They are on the card.`;
  return describeRatings(ratings, inertMarkdown);
}

function reviewed({ card, review, unreviewed = [], outcomes }: Journey): string {
  if (!outcomes.review) return "Not reviewed.";
  const fixed = (card?.restricted ? [] : (review?.fixed ?? [])).map(
    (it) => `Fixed: ${describeFinding(it)}${it.proven ? ". A test proved it, and passes with the fix" : ""}`,
  );
  return [
    `${outcomes.review.skipped ? "Skipped: " : ""}${inertMarkdown(outcomes.review.text)}.`,
    bullets(fixed, inertMarkdown),
    unreviewed.length > 0 && `Changed after the last review: ${listSome(unreviewed.map(codeSpan), MAX_LISTED)}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function checks(journey: Journey): string {
  const { check = "", routes = [], flows = [], outcomes } = journey;
  const pages = listSome([...new Set(routes.map(publicRoute))].map(codeSpan));
  const replayed = flows.map(
    ({ name, edited }) => `\n  - flow ${codeSpan(name)} passed${edited ? ", after it was edited" : ""}`,
  );
  const results = {
    test: `${codeSpan(check)} passed${testedWith(journey)}`,
    look: outcomes.look?.open?.includes(DEV_CRASH)
      ? "the dev server crashes"
      : `${count(outcomes.look?.open?.length ?? 0, "browser error")} on ${pages}${replayed.join("")}`,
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
  return text.length > max ? `${text.slice(0, Math.max(0, text.lastIndexOf("\n", max)))}\n\n…` : text;
}
