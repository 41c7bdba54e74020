// A card as the model reads it.

import { type ExtensionContext, formatSize } from "@earendil-works/pi-coding-agent";
import { asData, count, fenced, messageOf, oneLine, stripControls } from "../../lib/base/text.ts";
import { criteriaOf } from "../../lib/domain/criteria/find.ts";
import { fitImage, type Parts } from "../../lib/domain/images/fit.ts";
import type { UnusableImage } from "../../lib/domain/images/format.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { labelOf } from "./attachments.ts";
import type { Jira } from "./client.ts";
import { type Card, fetchCard } from "./fetch-card.ts";
import { filledFields } from "./filled-fields.ts";
import { removeLeftCards, saveLongCard } from "./long-cards.ts";
import { cutShort, RESTRICTED } from "./prompt.ts";
import type { Answer, Issue, Person } from "./types.ts";
import { cardLimits, commentLimit } from "./visibility.ts";

const MAX_CHARACTERS = 100_000;

export interface ShownCard extends Answer<"get"> {
  text: string;
}

export function cardLine({ key, fields }: Issue): string {
  return oneLine(`${key} [${fields?.status?.name ?? "?"}] ${fields?.summary ?? ""}`, 400);
}

export function nameOf(person: Person | null | undefined, nobody = "unassigned"): string {
  return person?.displayName ?? person?.name ?? nobody;
}

export async function getCard(
  dock: Dock,
  ctx: Pick<ExtensionContext, "model" | "signal">,
  jira: Jira,
  asked: string,
  options?: { download: boolean },
): Promise<ShownCard> {
  removeLeftCards();
  const card = await fetchCard(jira, asked, options);
  const { key, fields = {} } = card.issue;
  const images = await fitImages(dock, ctx, card);
  const description = stripControls(card.read(fields.description));
  const filled = filledFields(card, jira.guard.mask);
  const url = jira.urlOf(key);
  const whole = jira.guard.mask(stripControls(cardText(card, url, description, filled)));
  const text = whole.slice(0, MAX_CHARACTERS).toWellFormed();
  const rest = whole.length > text.length ? `\n${cutShort(saveLongCard(dock, asked, whole))}` : "";
  const [summary, status] = [oneLine(jira.guard.mask(fields.summary ?? ""), 400), oneLine(fields.status?.name ?? "")];
  const comments = card.comments.map(({ body }) => card.read(body));
  const urls = urlsIn([description, ...filled.map(([, value]) => value), ...comments].join("\n"));
  const restricted = cardLimits(card.issue, card.comments).length > 0;
  const framed = `${asData("jira_card", text)}${rest}${restricted ? `\n${RESTRICTED}` : ""}`;
  const criteria = criteriaOf(description, filled);
  return {
    content: [{ type: "text", text: framed }, ...images],
    data: { key, url, summary, status, description, criteria, urls, ...(restricted && { restricted }) },
    text: text + rest,
  };
}

/** The distinct web addresses in Markdown or wiki markup, without the punctuation or emphasis that follows one. */
function urlsIn(text: string): string[] {
  const found = stripControls(text).match(/https?:\/\/[^\s<>()[\]{}|"`]*[^\s<>()[\]{}|"`.,;:!?*_~']/g);
  return [...new Set(found)];
}

/** Each image follows its label. One that cannot be decoded gets a note in the list. */
async function fitImages(dock: Dock, ctx: Pick<ExtensionContext, "model" | "signal">, { files }: Card): Promise<Parts> {
  const all = files.map(({ attachment }) => attachment);
  const parts: Parts = [];
  for (const file of files) {
    if (file.kind !== "image" || !file.bytes) continue;
    const name = labelOf(file.attachment, all);
    try {
      parts.push(
        { type: "text", text: name },
        ...(await fitImage(dock, ctx, { bytes: file.bytes, name, signal: ctx.signal })),
      );
    } catch (error) {
      file.note = (error as Partial<UnusableImage>).withoutName ?? messageOf(error);
    }
  }
  return parts;
}

function cardText(card: Card, url: string, description: string, filled: [string, string][]): string {
  const { issue, comments, older, files, read } = card;
  const { issuetype, priority, assignee, labels, parent, subtasks, issuelinks } = issue.fields ?? {};
  const facts = {
    Type: issuetype?.name,
    Priority: priority?.name,
    Assignee: nameOf(assignee),
    Labels: labels?.join(", "),
  };
  const links = (issuelinks ?? []).flatMap(({ type, inwardIssue, outwardIssue }) => [
    inwardIssue && `${type.inward} ${cardLine(inwardIssue)}`,
    outwardIssue && `${type.outward} ${cardLine(outwardIssue)}`,
  ]);
  const isShort = ([, text]: [string, string]): boolean => text.length <= 80 && !text.includes("\n");
  const limits = cardLimits(issue, comments);
  const head = [
    cardLine(issue),
    limits.length > 0 && `Restricted: ${limits.join("; ")}`,
    url,
    Object.entries(facts)
      .flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
      .join("; "),
    parent && `Parent: ${cardLine(parent)}`,
    ...(subtasks ?? []).map((subtask) => `Subtask: ${cardLine(subtask)}`),
    ...links.map((link) => link && `Link: ${link}`),
    ...filled.filter(isShort).map(([name, text]) => `${name}: ${text}`),
  ];
  const all = files.map(({ attachment }) => attachment);
  const listed = files.map(
    ({ attachment, note }) =>
      `${labelOf(attachment, all)} ${formatSize(attachment.size)}${note ? `, not included: ${note}` : ""}`,
  );
  const said = comments.map((comment) => {
    const { author, created = "", body } = comment;
    const limit = commentLimit(comment);
    return `${nameOf(author, "Anonymous")}, ${created.slice(0, 16).replace("T", " ")}${limit ? ` [${limit}]` : ""}:\n${read(body)}`;
  });
  if (older > 0) said.unshift(`(${count(older, "older comment")} not fetched)`);
  const sections = [
    ["Description", description],
    ...filled.filter((field) => !isShort(field)),
    ["Attachments", listed.join("\n")],
    ["Comments", said.join("\n\n")],
    ...files.flatMap(({ attachment, kind, bytes }) =>
      kind === "text" && bytes ? [[labelOf(attachment, all), fenced(new TextDecoder().decode(bytes).trimEnd())]] : [],
    ),
  ];
  const body = sections.flatMap(([title, text]) => (text ? `# ${title}\n${text}` : []));
  return [head.filter(Boolean).join("\n"), ...body].join("\n\n");
}
