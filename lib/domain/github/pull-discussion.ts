// All that was said in a pull request's reviews, resolved threads included, and who among the speakers may push.

import { apiPath, get } from "./api.ts";
import { faultOf, ghError } from "./faults.ts";
import type { Gh } from "./gh.ts";
import { allNodes, connection, graphql, nextPage, type Page } from "./graphql.ts";
import {
  authorCanPush,
  nameOf,
  type PullReview,
  REVIEW,
  sentComments,
  THREAD,
  type Thread,
  type ThreadComment,
} from "./pull-comments.ts";
import type { PullAddress } from "./pull-lookup.ts";

type Resolved = { resolvedBy: { login: string } | null };

export interface Discussion {
  /** Each has a comment that was sent. */
  threads: (Thread & Resolved)[];
  reviews: PullReview[];
  /** The user has begun a review and not sent it, so GitHub takes no other. */
  hasPendingReview: boolean;
}

export async function readDiscussion(gh: Gh, { owner, repo, number, url }: PullAddress): Promise<Discussion> {
  const lists = {
    threads: connection("reviewThreads", `${THREAD} resolvedBy { login }`),
    reviews: connection("reviews", REVIEW),
  };
  const query = `query Discussion($owner: String!, $repo: String!, $number: Int!, $after: String) {
    repository(owner: $owner, name: $repo) { pullRequest(number: $number) { id ${lists.threads} ${lists.reviews} } } }`;
  type Found = { id: string; reviewThreads: Page<Thread<Page<ThreadComment>> & Resolved>; reviews: Page<PullReview> };
  type Reply = { repository: { pullRequest: Found | null } | null };
  const pull = (await graphql<Reply>(gh, query, { owner, repo, number })).repository?.pullRequest;
  if (!pull) throw ghError("not-found", url);
  const on = { type: "PullRequest", id: pull.id };
  const threads: Discussion["threads"] = [];
  for (const thread of await allNodes(pull.reviewThreads, (after) => nextPage(gh, on, lists.threads, after)))
    threads.push({ ...thread, comments: await sentComments(gh, thread) });
  const reviews = await allNodes(pull.reviews, (after) => nextPage(gh, on, lists.reviews, after));
  return {
    threads: threads.filter(({ comments }) => comments.length > 0),
    reviews: reviews.filter(({ state }) => state !== "PENDING"),
    hasPendingReview: reviews.some(({ state }) => state === "PENDING"),
  };
}

/**
 * Undefined if GitHub does not tell this token. It tells everybody of those who have reviewed, and of others only a
 * caller who may push.
 */
export async function canPush(gh: Gh, { threads, reviews }: Discussion, login: string): Promise<boolean | undefined> {
  const said = [...reviews, ...threads.flatMap(({ comments }) => comments)];
  if (said.some((it) => nameOf(it) === login && authorCanPush(it))) return true;
  try {
    const { permission } = await get<{ permission: string }>(gh, apiPath`collaborators/${login}/permission`);
    return permission === "admin" || permission === "write";
  } catch (error) {
    if (!faultOf(error)) throw error;
    return undefined;
  }
}
