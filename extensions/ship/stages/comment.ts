import { refusalOf } from "../../../lib/work/gate/refusal.ts";
import { type Result, skipped } from "../journey.ts";
import type { Run } from "../run.ts";

export async function comment(run: Run): Promise<Result> {
  const { card, pr } = run.journey;
  if (!card) return skipped("there is no card");
  if (!pr) return skipped("there is no pull request");
  const lack = await run.lacks("jira");
  if (lack) return skipped(lack);
  const { key } = card;
  // The card itself says whether a comment landed before a kill.
  const { text } = await run.tool("jira", { action: "get", key });
  const follows = text.split(pr.url).slice(1);
  if (follows.some((rest) => !/^\d/.test(rest))) return { text: `${key} has the link` };
  const body = `Pull request: ${pr.url}`;
  const question = { heading: `Comment on ${key}?`, detail: "A no ends the journey without it." };
  try {
    await run.tool("jira", { action: "comment", key, body }, question);
  } catch (error) {
    if (refusalOf(error)?.kind === "rejected") return skipped("you declined");
    throw error;
  }
  return { text: `${key} has the link` };
}
