// Fixes are made on the user's files, so those of a target's findings need the target checked out.
import { codeSpan, oneLine } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { tryGit } from "../../../lib/work/git/git.ts";
import type { Repo } from "../../../lib/work/git/repo.ts";
import { lastReview, shownReviewId } from "../review/last-review.ts";
import type { Request } from "../schema.ts";

/**
 * The head of the target that a fix is for, if it is for one. It throws if the checkout is elsewhere. A fix without
 * numbers counts as one for the review that this conversation showed last.
 */
export async function targetHeadOfFix(dock: Dock, { head }: Repo, request: Request): Promise<string | undefined> {
  const numbered = [request, ...(request.items ?? [])].some(({ findings }) => findings?.length);
  if (!numbered && (request.requestedBy || !shownReviewId(dock))) return undefined;
  const target = (await lastReview(dock, request.review))?.target;
  if (!target || target.head === head) return target?.head;
  const checkOut = codeSpan(`git switch --detach ${target.head.slice(0, 12)}`);
  throw new Error(
    `The last review was of ${oneLine(target.name, 200)}, and your checkout is at another commit, so nothing was fixed. Check it out with ${checkOut}, or run /swarm review for your own change.`,
  );
}

/** Why a lane that fixed a target cannot be merged here, if it cannot. Commits on top of the target do no harm. */
export async function whyNotOnTarget(root: string, targetHead?: string): Promise<string | undefined> {
  if (!targetHead || (await tryGit(root, ["merge-base", "--is-ancestor", targetHead, "HEAD"])).code === 0)
    return undefined;
  const commit = targetHead.slice(0, 12);
  return `it fixes commit ${commit}, which your checkout does not hold. Run ${codeSpan(`git switch --detach ${commit}`)} first`;
}
