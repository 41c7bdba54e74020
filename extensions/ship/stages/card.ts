import { count, messageOf, oneLine } from "../../../lib/base/text.ts";
import type { TicketMessage } from "../../../lib/contracts/ticket.ts";
import { keysIn, keysInBranch } from "../../../lib/domain/card.ts";
import { git } from "../../../lib/work/git/git.ts";
import { sendMasked } from "../../../lib/work/secrets/send.ts";
import { parseIssue } from "../arguments.ts";
import { readIssue } from "../issue.ts";
import { type Result, skipped } from "../journey.ts";
import { CARD_LEAD } from "../prompt.ts";
import { isRejection } from "../refusals.ts";
import type { Run } from "../run.ts";
import { cardToSave } from "../saved-card.ts";

export async function card(run: Run): Promise<Result> {
  const { key, description, root } = run.journey;
  const [named, earlier] = [parseIssue(key ?? ""), run.journey.issue];
  if (named) return readIssue(run, named);
  // The last journey on this branch was for that issue. The work does not depend on it, and it may be closed by now.
  if (earlier) {
    return readIssue(run, earlier).catch((error) => {
      if (isRejection(error)) throw error;
      return skipped(`issue #${earlier.number} was not read`, oneLine(messageOf(error)));
    });
  }
  const keys = key ? [key] : await possibleKeys(root, description);
  if (keys.length === 0) return skipped(description ? "the work was described in words" : "the branch names no card");
  const unavailable = await run.whyUnavailable("jira");
  if (unavailable && key && !description)
    throw new Error(`The card cannot be read: ${unavailable}. Use /jira auth, or describe the work in words.`);
  if (unavailable) return skipped(unavailable);
  if (key) return fetchAndShowCard(run, key);
  // Only Jira can tell `app-12` from `node-22`, and the work does not depend on it.
  let failure = "";
  for (const guess of keys) {
    try {
      return await fetchAndShowCard(run, guess);
    } catch (error) {
      if (isRejection(error)) throw error;
      failure ||= messageOf(error);
    }
  }
  return skipped(`no card was read for ${keys[0]}: ${oneLine(failure)}`);
}

/** A description's first word may be a key in lower case. */
async function possibleKeys(root: string, description?: string): Promise<string[]> {
  if (!description) return keysInBranch(await git(root, ["branch", "--show-current"]));
  return keysIn(description.match(/^\w+-\d+(?=[:,]?\s)/)?.[0].toUpperCase() ?? "");
}

async function fetchAndShowCard(run: Run, key: string): Promise<Result> {
  const { data, content, text } = await run.tool("jira", { action: "get", key });
  const shown: TicketMessage = { customType: "jira-card", details: { text }, display: true };
  sendMasked(run.dock, { ...shown, content: [{ type: "text", text: CARD_LEAD }, ...content] }, { triggerTurn: false });
  const { urls: _urls, ...kept } = data;
  await run.save({ card: cardToSave(kept) });
  return { text: `${data.key} ${oneLine(data.summary, 80)}, ${count(data.criteria.length, "criterion", "criteria")}` };
}
