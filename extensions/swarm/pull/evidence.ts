// What a pull request adds to the packet: its text, the issues that it closes, and its open threads.

import { asData, count, messageOf, oneLine } from "../../../lib/base/text.ts";
import { get } from "../../../lib/domain/github/api.ts";
import type { Gh } from "../../../lib/domain/github/gh.ts";
import { authorCanPush, nameOf, type ThreadComment } from "../../../lib/domain/github/pull-comments.ts";
import type { FoundPull } from "../../../lib/domain/github/pull-lookup.ts";
import type { Raised } from "../review/findings.ts";
import { type Evidence, truncateEvidence } from "../review/packet/evidence.ts";
import type { Mask } from "./draft.ts";
import type { History } from "./history.ts";
import { LEAD } from "./prompt.ts";

const MAX_TEXT_CHARS = 8000;
const MAX_ISSUES = 3;
const MAX_ISSUE_CHARS = 4000;
const MAX_THREADS_CHARS = 16_000;
const MAX_COMMENT_CHARS = 600;
const MAX_COMMENTS = 4;
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s{1,20}(?:([\w.-]+\/[\w.-]+)?#|https:\/\/[\w.-]+\/([\w.-]+\/[\w.-]+)\/issues\/)(\d{1,9})\b/gi;

export interface PullEvidence extends Evidence {
  /** By the name that a thread has in the text. */
  labels: Map<string, Raised>;
}

export async function evidenceOf(gh: Gh, pull: FoundPull, history: History, mask: Mask): Promise<PullEvidence> {
  const own = truncateEvidence(mask(`${pull.title}\n\n${pull.body}`.trim()), MAX_TEXT_CHARS, "the pull request's text");
  const issues = await linkedIssues(gh, pull, mask);
  const threads = threadList(history, mask);
  const text = [
    LEAD.pull,
    asData("pull_request", own.text),
    ...issues.flatMap((it) => (it.text ? asData("issue", it.text) : [])),
    ...(threads.text ? [`\n${LEAD.threads}`, asData("threads", threads.text)] : []),
  ].join("\n");
  return { text, leftOut: [own, ...issues, threads].flatMap(({ leftOut }) => leftOut), labels: threads.labels };
}

/** Only this repository's: the author must not have the reviewer's token read another one. */
async function linkedIssues(gh: Gh, { address, title, body }: FoundPull, mask: Mask): Promise<Evidence[]> {
  const here = `${address.owner}/${address.repo}`.toLowerCase();
  const links = [...`${title}\n${body}`.matchAll(CLOSES)].map(([, short, long, number]) => {
    const repo = (short ?? long ?? here).toLowerCase();
    return `${repo === here ? "" : repo}#${Number(number)}`;
  });
  const read = [...new Set(links.filter((it) => it.startsWith("#")))].slice(0, MAX_ISSUES);
  const others = new Set(links).size - read.length;
  const issues = read.map(async (name): Promise<Evidence> => {
    try {
      const issue = await get<{ title: string; body: string | null }>(gh, `issues/${name.slice(1)}`);
      return truncateEvidence(mask(`${name}: ${issue.title}\n${issue.body ?? ""}`), MAX_ISSUE_CHARS, `issue ${name}`);
    } catch (error) {
      gh.signal?.throwIfAborted();
      return { text: "", leftOut: [`issue ${name} (${oneLine(messageOf(error))})`] };
    }
  });
  return [...(await Promise.all(issues)), { text: "", leftOut: others > 0 ? [count(others, "linked issue")] : [] }];
}

function threadList({ posted, threads }: History, mask: Mask): PullEvidence {
  const quoted = (comments: ThreadComment[]): string[] =>
    comments
      .filter((_, at) => at === 0 || at > comments.length - MAX_COMMENTS)
      .map((it) => {
        const who = `${nameOf(it)}${authorCanPush(it) ? "" : " (no write access)"}`;
        return `  ${who}: ${oneLine(mask(it.body), MAX_COMMENT_CHARS)}`;
      });
  const entries = [
    ...posted.map(({ finding: { raised, file, line, title }, replies }) => ({
      raised,
      lines: [`${oneLine(file)}:${line}`, `  An earlier review: ${oneLine(mask(title))}`, ...quoted(replies)],
    })),
    ...threads.map(({ raised, path, line, comments }) => ({
      raised,
      lines: [`${oneLine(path)}${line ? `:${line}` : ", on code that has changed since"}`, ...quoted(comments)],
    })),
  ];
  const labels = new Map<string, Raised>();
  let text = "";
  for (const { raised, lines } of entries) {
    const label = `T${labels.size + 1}`;
    const entry = `${label} ${lines.join("\n")}\n`;
    if (text.length + entry.length > MAX_THREADS_CHARS) break;
    text += entry;
    labels.set(label, raised);
  }
  const rest = entries.length - labels.size;
  return { text: text.trimEnd(), labels, leftOut: rest > 0 ? [count(rest, "open thread")] : [] };
}
