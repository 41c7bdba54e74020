// The comments, reviews and threads of a pull request, as GraphQL gives them.

import { oneLine } from "../../base/text.ts";
import type { Gh } from "./gh.ts";
import { allNodes, connection, nextPage, PAGE_INFO, type Page } from "./graphql.ts";

export interface PullComment {
  id: string;
  url: string;
  body: string;
  /** None for a deleted account. A bot's login has no `[bot]` here. */
  author: { login: string; __typename: string } | null;
  viewerDidAuthor: boolean;
}

export interface PullReview extends PullComment {
  state: string;
  /** False for every bot. */
  authorCanPushToRepository: boolean;
}

export interface ThreadComment extends PullComment {
  pullRequestReview: Pick<PullReview, "state" | "authorCanPushToRepository"> | null;
}

export interface Thread<Comments = ThreadComment[]> {
  id: string;
  isResolved: boolean;
  isOutdated: boolean;
  path: string;
  line: number | null;
  comments: Comments;
}

export const COMMENT = "id url body author { login __typename } viewerDidAuthor";
const STANDING = "state authorCanPushToRepository";
export const REVIEW = `${COMMENT} ${STANDING}`;
const THREAD_COMMENT = `${COMMENT} pullRequestReview { ${STANDING} }`;
export const THREAD = `id isResolved isOutdated path line comments(first: 100) { ${PAGE_INFO} nodes { ${THREAD_COMMENT} } }`;

/** All of a thread's comments, without those of a review that the user has not sent. */
export async function sentComments(gh: Gh, { id, comments }: Thread<Page<ThreadComment>>): Promise<ThreadComment[]> {
  const [on, list] = [{ type: "PullRequestReviewThread", id }, connection("comments", THREAD_COMMENT)];
  const all = await allNodes(comments, (after) => nextPage<ThreadComment>(gh, on, list, after));
  return all.filter(({ pullRequestReview }) => pullRequestReview?.state !== "PENDING");
}

/** In REST's spelling, where a bot's name ends in `[bot]` and so is no person's. */
export function nameOf({ author }: PullComment): string {
  return author ? oneLine(`${author.login}${author.__typename === "Bot" ? "[bot]" : ""}`, 60) : "a deleted account";
}

export function authorCanPush(comment: ThreadComment | PullReview): boolean {
  const review = "pullRequestReview" in comment ? comment.pullRequestReview : comment;
  return review?.authorCanPushToRepository === true;
}
