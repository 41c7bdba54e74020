// Everything about a card in two round trips: the card and its latest comments, then all the rest at once.
import pLimit from "p-limit";
import { adfToMarkdown } from "./adf-read.ts";
import { type FetchedAttachment, fetchAttachments, fetchMediaIds, labelOf, mediaIdsInHtml } from "./attachments.ts";
import type { Jira } from "./client.ts";
import type { Attachment, Comment, Issue, RichText } from "./types.ts";
import { isDocument } from "./values.ts";
import { wikiToMarkdown } from "./wiki.ts";

const MAX_COMMENTS = 1000;

export interface Card {
  issue: Issue;
  /** Oldest first. */
  comments: Comment[];
  /** How many older comments were not fetched. */
  older: number;
  files: FetchedAttachment[];
  /** As Markdown, with its secrets masked and each attachment's label in its place. */
  read(text: RichText): string;
}

interface Page {
  comments: Comment[];
  total?: number;
}

export async function fetchCard(jira: Jira, key: string, { download = true } = {}): Promise<Card> {
  const [issue, first] = await Promise.all([
    jira.read<Issue>(`/issue/${key}?expand=${jira.cloud ? "renderedFields," : ""}names`, ["fields"]),
    commentPage(jira, key, 0),
  ]);
  const all = issue.fields?.attachment ?? [];
  const htmlOf = (comments: Comment[]): string => comments.map(({ renderedBody }) => renderedBody).join("");
  const pairs = mediaIdsInHtml(Object.values(issue.renderedFields ?? {}).join("") + htmlOf(first.comments), all);
  const placed = new Set<Attachment>();
  let unmatched = false;
  const label = (attachment: Attachment): string => {
    placed.add(attachment);
    return labelOf(attachment, all);
  };
  const named = (name: string): Attachment[] => all.filter(({ filename }) => filename === name);
  const nameMedia = (id: string, alt: string): string => {
    const attachment = pairs.get(id) ?? (named(alt).length === 1 ? named(alt)[0] : undefined);
    unmatched ||= !attachment;
    return attachment ? label(attachment) : `[unmatched attachment${alt && `: ${alt}`}]`;
  };
  // Wiki markup means the latest file of a name.
  const nameFile = (name: string): string | undefined => {
    const [latest] = named(name).sort((a, b) => Number(b.id) - Number(a.id));
    return latest && label(latest);
  };
  const read = (given: RichText): string => {
    // Wiki markup takes some of a secret's characters for its own, so it is masked before the conversion too.
    if (typeof given === "string" && !jira.cloud)
      return jira.guard.mask(wikiToMarkdown(jira.guard.mask(given), nameFile));
    // On Cloud a string is plain text.
    return jira.guard.mask(typeof given === "object" && given ? adfToMarkdown(given, nameMedia) : (given ?? ""));
  };

  // A first reading shows which attachments the text uses, which come first, and whether any needs asking about.
  const { description, ...others } = issue.fields ?? {};
  [description, ...Object.values(others).filter(isDocument), ...first.comments.map(({ body }) => body)].forEach(read);
  const total = first.total ?? first.comments.length;
  const [comments, files] = await Promise.all([
    allComments(jira, key, first.comments, Math.min(total, MAX_COMMENTS)),
    download ? fetchAttachments(jira, [...new Set([...placed, ...all])]) : all.map((attachment) => ({ attachment })),
    jira.cloud && (unmatched || total > first.comments.length) && fetchMediaIds(jira, all, pairs),
  ]);
  for (const [id, attachment] of mediaIdsInHtml(htmlOf(comments), all)) pairs.set(id, attachment);
  files.sort((a, b) => all.indexOf(a.attachment) - all.indexOf(b.attachment));
  return { issue, comments, older: Math.max(total - comments.length, 0), files, read };
}

function commentPage(jira: Jira, key: string, startAt: number): Promise<Page> {
  const query = `startAt=${startAt}&maxResults=100&orderBy=-created&expand=${jira.cloud ? "renderedBody" : "properties"}`;
  return jira.read<Page>(`/issue/${key}/comment?${query}`, ["comments"]);
}

/** The first page shows how many the server gives at a time. If a later page is shorter, the rest of it is asked for again. */
async function allComments(jira: Jira, key: string, first: Comment[], wanted: number): Promise<Comment[]> {
  const step = first.length;
  const stretch = async (from: number): Promise<Comment[]> => {
    const got: Comment[] = [];
    while (got.length < step && from + got.length < wanted) {
      const { comments } = await commentPage(jira, key, from + got.length);
      if (comments.length === 0) break;
      got.push(...comments);
    }
    return got;
  };
  const starts = Array.from({ length: step && Math.ceil(wanted / step) - 1 }, (_, at) => (at + 1) * step);
  const pages = [first, ...(await pLimit(10).map(starts, stretch))];
  const byId = new Map(pages.flat().map((comment) => [comment.id, comment]));
  return [...byId.values()]
    .sort((a, b) => Date.parse(a.created ?? "") - Date.parse(b.created ?? "") || Number(a.id) - Number(b.id))
    .slice(-MAX_COMMENTS);
}
