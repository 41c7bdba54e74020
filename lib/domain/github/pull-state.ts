// What stands between a pull request and its merge: conflicts, reviews and threads. One read usually costs one point.

import { ghError } from "./faults.ts";
import type { Gh } from "./gh.ts";
import { allNodes, connection, graphql, nextPage, type Page } from "./graphql.ts";
import {
  COMMENT,
  type PullComment,
  type PullReview,
  REVIEW,
  sentComments,
  THREAD,
  type Thread,
  type ThreadComment,
} from "./pull-comments.ts";

interface PullFacts {
  id: string;
  state: "OPEN" | "CLOSED" | "MERGED";
  isDraft: boolean;
  viewerDidAuthor: boolean;
  headRefOid: string;
  baseRefName: string;
  /** `UNKNOWN` while GitHub computes it. */
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN";
  mergeStateStatus: string;
  reviewDecision: "APPROVED" | "CHANGES_REQUESTED" | "REVIEW_REQUIRED" | null;
}

export interface PullState extends PullFacts {
  /** The unresolved ones, without the comments of a review that the user has not sent. */
  threads: Thread[];
  /** The reviews that request changes, and are their author's last word. */
  requests: PullReview[];
  /** The comments outside threads. They are read only if a request has a text. */
  comments: PullComment[];
}

interface Lists {
  reviewThreads: Thread<Page<ThreadComment>>;
  latestOpinionatedReviews: PullReview;
  comments: PullComment;
}

const FACTS = "id state isDraft viewerDidAuthor headRefOid baseRefName mergeable mergeStateStatus reviewDecision";
const FIELDS: Record<keyof Lists, string> = {
  reviewThreads: THREAD,
  latestOpinionatedReviews: REVIEW,
  comments: COMMENT,
};

/** `url` is the pull request's page. */
export async function readPullState(gh: Gh, url: string): Promise<PullState> {
  const [owner, name, , number] = new URL(url).pathname.split("/").slice(1);
  const listOf = (list: keyof Lists): string => connection(list, FIELDS[list]);
  const query = `query PullState($owner: String!, $name: String!, $number: Int!, $after: String) {
    repository(owner: $owner, name: $name) { pullRequest(number: $number) {
      ${FACTS} ${listOf("reviewThreads")} ${listOf("latestOpinionatedReviews")} } } }`;
  type Found = PullFacts & { [List in Exclude<keyof Lists, "comments">]: Page<Lists[List]> };
  const variables = { owner, name, number: Number(number) };
  const { repository } = await graphql<{ repository: { pullRequest: Found | null } | null }>(gh, query, variables);
  if (!repository?.pullRequest) throw ghError("not-found", url);
  const { reviewThreads, latestOpinionatedReviews, ...facts } = repository.pullRequest;
  const more =
    <List extends keyof Lists>(list: List) =>
    (after: string | null): Promise<Page<Lists[List]>> =>
      nextPage(gh, { type: "PullRequest", id: facts.id }, listOf(list), after);
  const threads: Thread[] = [];
  for (const thread of await allNodes(reviewThreads, more("reviewThreads")))
    if (!thread.isResolved) threads.push({ ...thread, comments: await sentComments(gh, thread) });
  const reviews = await allNodes(latestOpinionatedReviews, more("latestOpinionatedReviews"));
  const requests = reviews.filter(({ state }) => state === "CHANGES_REQUESTED");
  const hasText = requests.some(({ body }) => body.trim());
  const comments = hasText ? await allNodes(await more("comments")(null), more("comments")) : [];
  return { ...facts, threads: threads.filter((it) => it.comments.length > 0), requests, comments };
}
