// Sends one review, and names what stood in its way.

import { messageOf } from "../../../lib/base/text.ts";
import { faultOf } from "../../../lib/domain/github/faults.ts";
import type { Gh } from "../../../lib/domain/github/gh.ts";
import { readDiscussion } from "../../../lib/domain/github/pull-discussion.ts";
import type { PullAddress } from "../../../lib/domain/github/pull-lookup.ts";
import { isUnprocessable, postReview } from "../../../lib/domain/github/pull-reviews.ts";
import type { Draft } from "./draft.ts";
import { withMarker } from "./marker.ts";
import type { PostFault, Posting } from "./posting.ts";
import { type Contents, summaryOf } from "./summary.ts";

const PENDING = /pending review/i;
const WHY: Record<Exclude<PostFault, "other">, string> = {
  "read-only":
    "this token may not write to the pull request. In Actions it needs `pull-requests: write`, which a fork's or Dependabot's run never has. Elsewhere see `gh auth status`.",
  closed: "the pull request is closed or merged.",
  "pending-review": "you have a pending review on the pull request. Submit or discard it on GitHub, then post again.",
  "head-moved": "a push has taken the reviewed commit out of the pull request. Review it again.",
  unconfirmed: "GitHub did not confirm it, and does not show it. Post again: what did arrive is not repeated.",
};

export interface Sent {
  url: string;
  onLines: Draft[];
  inSummary: Draft[];
}

export function failure(fault: keyof typeof WHY): Posting {
  return { status: "failed", fault, message: `The review was not posted: ${WHY[fault]}` };
}

export function failureFrom(error: unknown): Posting {
  if (faultOf(error) === "forbidden") return failure("read-only");
  if (faultOf(error) === "unconfirmed") return failure("unconfirmed");
  if (isUnprocessable(error) && PENDING.test(error.detail)) return failure("pending-review");
  if (isUnprocessable(error) && /commit.*not part of/i.test(error.detail)) return failure("head-moved");
  return { status: "failed", fault: "other", message: `The review was not posted. ${messageOf(error)}` };
}

/** GitHub does not say which comment it refuses, so after a 422 all of them go into the summary. */
export async function sendReview(gh: Gh, pull: PullAddress, contents: Contents): Promise<Sent> {
  const { commit, drafts } = contents;
  const { body, held: inSummary } = summaryOf(contents);
  const onLines = drafts.filter(({ lines }) => lines);
  const comments = drafts.flatMap(({ lines, record, text }) =>
    lines ? { ...lines, path: record.file, body: withMarker(text, commit, [record]) } : [],
  );
  try {
    return { url: await postReview(gh, pull.number, { commit, body, comments }), onLines, inSummary };
  } catch (error) {
    if (faultOf(error) === "unconfirmed") {
      const now = await readDiscussion(gh, pull).catch(() => undefined);
      const landed = now?.reviews.findLast((it) => it.viewerDidAuthor && it.body === body);
      if (landed) return { url: landed.url, onLines, inSummary };
    }
    if (!isUnprocessable(error) || comments.length === 0 || PENDING.test(error.detail)) throw error;
    return sendReview(gh, pull, { ...contents, drafts: drafts.map((it) => ({ ...it, lines: undefined })) });
  }
}
