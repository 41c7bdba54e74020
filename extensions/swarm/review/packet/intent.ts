// What the author says that the change is for.

import { existsSync } from "node:fs";
import { callFeatureTool } from "../../../../lib/app/other-features.ts";
import { count, messageOf, oneLine } from "../../../../lib/base/text.ts";
import { keysInBranch } from "../../../../lib/domain/card.ts";
import { dataPath } from "../../../../lib/host/data-path.ts";
import type { Dock } from "../../../../lib/session/dock.ts";
import { toolsOf } from "../../../../lib/work/gate/toolbox.ts";
import { git, splitNul } from "../../../../lib/work/git/git.ts";
import type { Change } from "../change.ts";
import { type Evidence, truncateEvidence } from "./evidence.ts";

const MAX_COMMITS = 200;
const MAX_COMMIT_CHARS = 8000;
const MAX_CARD_CHARS = 8000;
const CARD_SECONDS = 10;

/** The messages of the branch's commits, oldest first. Where they do not fit, their subjects. */
export async function commitMessages({ repos, scope, target }: Change): Promise<Evidence> {
  if (scope !== "branch") return { text: "", leftOut: [] };
  const log = [
    "log",
    "-z",
    "--no-merges",
    "--no-show-signature",
    "--encoding=UTF-8",
    "--format=%B",
    `--max-count=${MAX_COMMITS + 1}`,
  ];
  const logs = await Promise.all(
    repos.map(({ root, from, head }) =>
      git(root, [...log, target?.kind === "commit" ? `${head}^!` : `${from}..${head}`, "--"]),
    ),
  );
  const all = logs.flatMap((output) => splitNul(output).reverse()).map((message) => message.trim());
  const messages = all.slice(-MAX_COMMITS);
  const whole = messages.join("\n---\n");
  const subjectsOnly = whole.length > MAX_COMMIT_CHARS && messages.length > 1;
  const subjects = messages.map((message) => message.split("\n", 1)[0]).join("\n");
  const { text, leftOut } = truncateEvidence(subjectsOnly ? subjects : whole, MAX_COMMIT_CHARS, "the commit messages");
  if (subjectsOnly) leftOut.push(`the bodies of ${count(messages.length, "commit message")}`);
  if (all.length > messages.length) leftOut.push(`the commits before the last ${MAX_COMMITS}`);
  return { text, leftOut };
}

/** The Jira card that the branch is named after, for a user who has signed in to Jira. */
export async function branchCard(dock: Dock, { repos }: Change, signal?: AbortSignal): Promise<Evidence> {
  const [key] = repos.flatMap(({ branch }) => keysInBranch(branch ?? ""));
  if (!key || !toolsOf(dock).own("jira") || !existsSync(dataPath("jira.json"))) return { text: "", leftOut: [] };
  const deadline = AbortSignal.any([AbortSignal.timeout(CARD_SECONDS * 1000), ...(signal ? [signal] : [])]);
  try {
    const { data } = await callFeatureTool(dock, "jira", { action: "get", key }, { signal: deadline });
    const criteria = data.criteria.filter((it) => !data.description.includes(it)).map((it) => `- ${it}`);
    return truncateEvidence(
      [`${key}: ${data.summary}`, ...criteria, data.description].join("\n"),
      MAX_CARD_CHARS,
      `card ${key}`,
    );
  } catch (error) {
    return { text: "", leftOut: [`card ${key} (${oneLine(messageOf(error))})`] };
  }
}
