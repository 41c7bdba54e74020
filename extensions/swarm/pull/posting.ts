// What became of a request to post a review. It is saved in report.json, as `posting`.

export type PostFault =
  /** The token may not write, as on a fork's or Dependabot's pull request in Actions. */
  | "read-only"
  | "closed"
  /** The user has begun a review on GitHub and not sent it. */
  | "pending-review"
  /** A push has taken the reviewed commit out of the pull request. */
  | "head-moved"
  /** GitHub gave no answer, and the review is not there yet. */
  | "unconfirmed"
  | "other";

/** `message` is for the user, and for a failure has the next step. */
export type Posting = { message: string } & (
  | { status: "posted"; url: string; onLines: number; inSummary: number; fixed: number }
  | { status: "nothing-new" | "declined" }
  | { status: "failed"; fault: PostFault }
);
