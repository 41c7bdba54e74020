// What stands between a pull request and its merge: conflicts, reviews and threads. One read usually costs one point.

import { ghError } from "./faults.ts";
import type { Gh } from "./gh.ts";
import { allNodes, graphql, PAGE_INFO, type Page } from "./graphql.ts";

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
const COMMENT = "id url body author { login __typename } viewerDidAuthor";
const REVIEW = "state authorCanPushToRepository";
const THREAD_COMMENT = `${COMMENT} pullRequestReview { ${REVIEW} }`;
const FIELDS: Record<keyof Lists, string> = {
  reviewThreads: `id isResolved isOutdated path line comments(first: 100) { ${PAGE_INFO} nodes { ${THREAD_COMMENT} } }`,
  latestOpinionatedReviews: `${COMMENT} ${REVIEW}`,
  comments: COMMENT,
};

function connection(name: string, fields: string): string {
  return `${name}(first: 100, after: $after) { ${PAGE_INFO} nodes { ${fields} } }`;
}

async function nextPage<T>(
  gh: Gh,
  on: { type: string; id: string },
  list: string,
  after: string | null,
): Promise<Page<T>> {
  const query = `query Page($id: ID!, $after: String) { node(id: $id) { ... on ${on.type} { page: ${list} } } }`;
  const { node } = await graphql<{ node: { page: Page<T> } | null }>(gh, query, { id: on.id, after });
  if (!node) throw ghError("not-found");
  return node.page;
}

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

async function sentComments(gh: Gh, { id, comments }: Lists["reviewThreads"]): Promise<ThreadComment[]> {
  const [on, list] = [{ type: "PullRequestReviewThread", id }, connection("comments", THREAD_COMMENT)];
  const all = await allNodes(comments, (after) => nextPage<ThreadComment>(gh, on, list, after));
  return all.filter(({ pullRequestReview }) => pullRequestReview?.state !== "PENDING");
}
