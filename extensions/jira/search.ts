import { asData, count, oneLine } from "../../lib/base/text.ts";
import { refuseSecretIn } from "../../lib/work/secrets/outgoing.ts";
import { cardLine, nameOf } from "./card.ts";
import type { Jira } from "./client.ts";
import type { Answer, Issue } from "./types.ts";
import { cardLimits } from "./visibility.ts";

const MAX_CARDS = 500;
const MAX_PAGES = 50;
/** Without a list Cloud gives only ids. */
const fields = ["summary", "status", "assignee", "issuetype", "project", "security"];

interface Page {
  issues: Issue[];
  nextPageToken?: string | null;
  isLast?: boolean;
  total?: number;
}

export async function search(jira: Jira, jql: string, asked = 25): Promise<Answer<"search">> {
  refuseSecretIn(jira.guard, "query", jql);
  const limit = Math.min(asked, MAX_CARDS);
  const found: Issue[] = [];
  let nextPageToken: string | undefined;
  let more = true;
  for (let pages = 0; more && found.length < limit && pages < MAX_PAGES; pages++) {
    const from = jira.cloud ? { nextPageToken } : { startAt: found.length };
    const body = { jql, fields, maxResults: Math.min(limit - found.length, 100), ...from };
    const page: Page = await jira.read(jira.cloud ? "/search/jql" : "/search", ["issues"], body);
    found.push(...page.issues);
    nextPageToken = page.nextPageToken ?? undefined;
    more = jira.cloud ? !page.isLast && !!nextPageToken : page.issues.length > 0 && found.length < (page.total ?? 0);
  }
  more ||= found.length > limit;
  // A card that changes between two pages can be on both.
  const issues = [...new Map(found.slice(0, limit).map((issue) => [issue.key, issue])).values()];
  const lines = issues.map((issue) => {
    const limits = cardLimits(issue).map((limit) => `restricted: ${limit}`);
    const about = [issue.fields?.issuetype?.name, nameOf(issue.fields?.assignee), ...limits].filter(Boolean).join(", ");
    return `${cardLine(issue)} (${oneLine(about)})`;
  });
  const tally = `${count(issues.length, "card")}${more ? `; more match. Narrow the query, or raise limit (at most ${MAX_CARDS})` : ""}.`;
  const text = lines.length > 0 || more ? `${asData("jira_cards", lines.join("\n"))}\n${tally}` : "No card matches.";
  const cards = issues.map(({ key, fields: { summary = "", status } = {} }) => ({
    key,
    url: jira.urlOf(key),
    summary,
    status: status?.name ?? "",
  }));
  return { content: [{ type: "text", text }], data: { cards, more } };
}
