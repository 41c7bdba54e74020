import { refusalOf } from "../../../lib/work/gate/refusal.ts";
import { type Result, skipped } from "../journey.ts";
import type { Run } from "../run.ts";

export async function comment(run: Run): Promise<Result> {
  const { card, pr } = run.journey;
  if (!card) return skipped("there is no card");
  if (run.journey.issue) return skipped(`the pull request links ${card.key} itself`);
  if (!pr) return skipped("there is no pull request");
  const unavailable = await run.whyUnavailable("jira");
  if (unavailable) return skipped(unavailable);
  const { key } = card;
  // pi may have been killed after it sent the comment, so the card is checked for the link first.
  const { data } = await run.tool("jira", { action: "get", key });
  if (data.urls.some((url) => isPageOf(pr.url, url))) return { text: `${key} has the link` };
  const body = `Pull request: ${pr.url}`;
  const question = { heading: `Comment on ${key}?`, detail: "A no ends the journey without it." };
  try {
    await run.tool("jira", { action: "comment", key, body }, question);
  } catch (error) {
    const refusal = refusalOf(error);
    if (refusal?.kind === "rejected") return skipped("you declined", refusal.note && `your note: ${refusal.note}`);
    throw error;
  }
  return { text: `${key} has the link` };
}

/** `…/pull/1/files` is a page of `…/pull/1`, and `…/pull/12` is not. */
function isPageOf(pullUrl: string, url: string): boolean {
  return `${url.replace(/[?#].*/, "")}/`.startsWith(`${pullUrl}/`);
}
