// Replies on a pull request, and the end of its draft. Each takes GraphQL's id.

import type { Gh } from "./gh.ts";
import { graphql } from "./graphql.ts";

/** Gives false if GitHub has put the reply into a review that the user has not sent, where nobody else sees it. */
export async function replyInThread(gh: Gh, id: string, body: string): Promise<boolean> {
  const query = `mutation Reply($id: ID!, $body: String!) {
    reply: addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: $body }) { comment { state } } }`;
  const { reply } = await graphql<{ reply: { comment: { state: string } | null } | null }>(gh, query, { id, body });
  return reply?.comment?.state === "SUBMITTED";
}

export async function commentOnPull(gh: Gh, id: string, body: string): Promise<void> {
  const query = `mutation Comment($id: ID!, $body: String!) {
    addComment(input: { subjectId: $id, body: $body }) { clientMutationId } }`;
  await graphql(gh, query, { id, body });
}

export async function markReady(gh: Gh, id: string): Promise<void> {
  const query = `mutation Ready($id: ID!) {
    markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }`;
  await graphql(gh, query, { id });
}
