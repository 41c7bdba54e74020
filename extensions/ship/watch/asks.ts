// Which threads and requested changes wait for us, and whose words may cause a change.

import { codeSpan, oneLine } from "../../../lib/base/text.ts";
import {
  authorCanPush,
  nameOf,
  type PullComment,
  type PullReview,
  type Thread,
  type ThreadComment,
} from "../../../lib/domain/github/pull-comments.ts";
import type { PullState } from "../../../lib/domain/github/pull-state.ts";

const MAX_COMMENT_CHARS = 4000;
const MAX_COMMENTS = 10;
const MARKER = /<!-- pi-drydock reply (\S+) -->\s*$/;

export interface Ask {
  /** The id of the last comment that it is about. */
  key: string;
  thread?: string;
  /** Who asks, where, and the link. It holds none of their text. */
  label: string;
  /** What the model may read. None if only people without write access, or bots that are not listed, have asked. */
  shown?: { file?: string; line?: number; outdated?: true; comments: { by: string; text: string }[] };
}

/** It ends each reply, so that GitHub itself records what has been answered. */
export function replyMarker(key: string): string {
  return `<!-- pi-drydock reply ${key} -->`;
}

/** Anyone can type the marker, so it counts only in the user's own comment. */
function keyAnsweredBy({ viewerDidAuthor, body }: PullComment): string | undefined {
  return viewerDidAuthor ? body.match(MARKER)?.[1] : undefined;
}

/** The keys that have a reply of ours on GitHub. */
export function answeredKeys({ threads, comments }: PullState): string[] {
  return [...threads.flatMap((it) => it.comments), ...comments].flatMap((it) => keyAnsweredBy(it) ?? []);
}

/** `replied` are the keys that the journey remembers answering. */
export function asksOf(pull: PullState, bots: string[], replied: string[] = []): Ask[] {
  const answered = new Set([...replied, ...answeredKeys(pull)]);
  const listed = bots.map((name) => name.toLowerCase().replace(/\[bot\]$/, ""));
  const mayAsk = (comment: ThreadComment | PullReview): boolean => {
    const { author, viewerDidAuthor } = comment;
    if (author?.__typename === "Bot") return viewerDidAuthor || listed.includes(author.login.toLowerCase());
    return viewerDidAuthor || authorCanPush(comment);
  };
  const requests = pull.requests.filter(({ id, body }) => body.trim() && !answered.has(id));
  return [
    ...pull.threads.flatMap((thread) => askIn(thread, answered, mayAsk) ?? []),
    ...requests.map((review) => ({
      key: review.id,
      label: `${nameOf(review)}'s request for changes, ${review.url}`,
      shown: mayAsk(review) ? { comments: [quote(review)] } : undefined,
    })),
  ];
}

function askIn(thread: Thread, answered: Set<string>, mayAsk: (it: ThreadComment) => boolean): Ask | undefined {
  const { id, path, line, isOutdated, comments } = thread;
  // What the user writes after somebody else is their answer. In a thread of their own it is a request.
  const firstOther = comments.findIndex((it) => !it.viewerDidAuthor);
  const isOwnAnswer = (it: ThreadComment, at: number): boolean =>
    it.viewerDidAuthor && !keyAnsweredBy(it) && firstOther >= 0 && at > firstOther;
  const settled = comments.findLastIndex((it, at) => answered.has(it.id) || isOwnAnswer(it, at));
  const fresh = comments.slice(settled + 1).filter((it) => !keyAnsweredBy(it));
  const last = fresh.findLast(mayAsk) ?? fresh.at(-1);
  if (!last) return undefined;
  const label = `${nameOf(last)} on ${codeSpan(oneLine(line ? `${path}:${line}` : path, 120))}, ${last.url}`;
  const allowed = comments.filter(mayAsk);
  const kept = allowed.filter((_, at) => at === 0 || at > allowed.length - MAX_COMMENTS);
  const shown = { file: path, line: line ?? undefined, outdated: isOutdated || undefined, comments: kept.map(quote) };
  return { key: last.id, thread: id, label, shown: mayAsk(last) ? shown : undefined };
}

function quote(comment: PullComment): { by: string; text: string } {
  const body = comment.body.replace(MARKER, "").trim();
  const text = body.length > MAX_COMMENT_CHARS ? `${body.slice(0, MAX_COMMENT_CHARS).toWellFormed()} [cut]` : body;
  return { by: comment.viewerDidAuthor ? "the pull request's author" : nameOf(comment), text };
}
