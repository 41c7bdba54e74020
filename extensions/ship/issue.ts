// A GitHub issue as the ticket of a journey.

import { count, oneLine } from "../../lib/base/text.ts";
import { criteriaOf } from "../../lib/domain/criteria/find.ts";
import { get, list, possibleHosts } from "../../lib/domain/github/api.ts";
import { faultOf } from "../../lib/domain/github/faults.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import { permit } from "../../lib/work/gate/permit.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import type { IssueName } from "./arguments.ts";
import { reachGitHub } from "./github.ts";
import type { Outcome } from "./journey.ts";
import type { Run } from "./run.ts";
import { cardToSave } from "./saved-card.ts";
import { issueText } from "./start-prompt.ts";

const MAX_SHOWN_CHARS = 30_000;
/** Each costs a request. Those whom GitHub ties to the repository are asked about first. */
const MAX_PEOPLE = 20;
const ASSOCIATED = ["OWNER", "MEMBER", "COLLABORATOR"];

interface Post {
  body: string | null;
  user: { login: string; type?: string } | null;
  author_association?: string;
}

interface Issue extends Post {
  number: number;
  title: string;
  state: string;
  html_url: string;
  pull_request?: object;
}

export async function readIssue(run: Run, name: IssueName): Promise<Outcome> {
  const { dock, journey, signal } = run;
  const effects = { says: "Reads the issue from GitHub.", hosts: await possibleHosts(journey.root) };
  await permit(dock, { tool: "ship", input: { action: "read the issue" }, effects }, run.callOptions());
  const gh = await reachGitHub(dock, journey.root, signal);
  const issue = await fetchIssue(gh, name);
  const all = await list<Post>(gh, `issues/${issue.number}/comments`);
  const comments = await withASay(gh, issue, all);
  const { mask } = secretGuard(dock);
  const [key, summary] = [`#${issue.number}`, mask(issue.title)];
  const [body = "", ...replies] = [issue, ...comments].map((post) => mask(visibleText(post)));
  const text = [body, ...replies.map((it, at) => `Comment by ${comments[at]?.user?.login}:\n${it}`)].join("\n\n");
  const criteria = issueCriteria(summary, body, replies);
  const shown = text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS).toWellFormed()}\n[cut here]` : text;
  const content = issueText(`${key} ${summary}`, shown);
  sendMasked(dock, { customType: "ship-issue", content, display: false }, { triggerTurn: false });
  const card = cardToSave({ key, url: issue.html_url, summary, status: issue.state, description: shown, criteria });
  await run.save({ card, issue: { number: issue.number } });
  const others = all.length - comments.length;
  return {
    text: `${key} ${oneLine(summary, 80)}, ${count(criteria.length, "criterion", "criteria")}`,
    note: others > 0 ? `left out: ${count(others, "comment")} by bots or people without write access` : undefined,
  };
}

async function fetchIssue(gh: Gh, { number, repository }: IssueName): Promise<Issue> {
  const elsewhere = `Issue ${number} of ${repository} is not one of this repository. Run /ship in a clone of that one.`;
  const issue = await get<Issue>(gh, `issues/${number}`).catch((cause) => {
    if (faultOf(cause) === "gone") throw new Error(`Issue #${number} was deleted, or issues are off here.`, { cause });
    if (faultOf(cause) !== "not-found") throw cause;
    const advice = "Check the number, and with `gh auth status` that this account sees the repository.";
    throw new Error(repository ? elsewhere : `This repository has no issue #${number}. ${advice}`, { cause });
  });
  if (issue.number !== number) throw new Error(`Issue #${number} has moved to ${issue.html_url}. Ship it from there.`);
  if (repository && !issue.html_url.toLowerCase().includes(`/${repository.toLowerCase()}/`)) throw new Error(elsewhere);
  if (issue.pull_request) throw new Error(`#${number} is a pull request. To look after it: /ship watch ${number}`);
  if (issue.state !== "open") throw new Error(`Issue #${number} is closed. Reopen it, or describe the work in words.`);
  return issue;
}

/** Anybody can comment on a public issue, so only its author and people with write access add to the work. */
async function withASay(gh: Gh, issue: Issue, comments: Post[]): Promise<Post[]> {
  const isAssociated = (post: Post): boolean => ASSOCIATED.includes(post.author_association ?? "");
  const byPeople = comments.filter(({ user }) => user && user.type !== "Bot");
  const others = byPeople.filter(({ user }) => user?.login !== issue.user?.login);
  const people = new Map([...others.filter(isAssociated), ...others].map((post) => [post.user?.login ?? "", post]));
  const allowed = new Set([issue.user?.login]);
  for (const [login, post] of [...people].slice(0, MAX_PEOPLE)) {
    const canWrite = await get<{ permission: string }>(
      gh,
      `collaborators/${encodeURIComponent(login)}/permission`,
    ).then(
      ({ permission }) => permission === "admin" || permission === "write",
      (error) => {
        // GitHub tells permissions only to those who can push, which somebody who works from a fork cannot.
        if (faultOf(error) === "forbidden") return isAssociated(post);
        if (faultOf(error) === "not-found") return false;
        throw error;
      },
    );
    if (canWrite) allowed.add(login);
  }
  return byPeople.filter(({ user }) => allowed.has(user?.login));
}

/** What GitHub's page does not show, the user has not read. */
function visibleText({ body }: Post): string {
  return (body ?? "")
    .replace(/\r\n?/g, "\n")
    .replace(/^```[\s\S]*?^```|`[^`\n]+`|<!--[\s\S]*?(?:-->|(?![\s\S]))/gm, (it) => (it.startsWith("`") ? it : ""))
    .trim();
}

/** A section of criteria, and the open tasks. A ticked task is done, or is a template's "I have searched". */
function issueCriteria(title: string, body: string, comments: string[]): string[] {
  const inPost = (post: string): string[] => {
    const text = post.replace(/^(\s*)(?:[-*+]|\d+[.)]) +(?=\[[ xX]\])/gm, "$1- ").replace(/^\s*- \[[xX]\].*/gm, "");
    const section = criteriaOf(text, []);
    const tasks = [...text.replace(/^```[\s\S]*?^```/gm, "").matchAll(/^\s*- \[ \] +(.+)/gm)].map(([, it = ""]) =>
      it.trim(),
    );
    return [...section, ...tasks.filter((task) => !section.some((it) => it.includes(task)))];
  };
  const [own, added] = [inPost(body), comments.flatMap((it) => inPost(it.replace(/^>.*/gm, "")))];
  // Only what is listed gets rated, and a comment's additions are not the whole of the work.
  return [...new Set([...(own.length === 0 && added.length > 0 ? [title] : own), ...added])];
}
