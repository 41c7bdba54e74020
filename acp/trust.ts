// Decides whether a thread loads its project's resources, and asks the user if they have not decided yet.

import { getAgentDir, hasTrustRequiringProjectResources, SettingsManager } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../lib/base/paths.ts";
import { oneLine } from "../lib/base/text.ts";
import { recordTrustedContent, saveAnswer, trustOf } from "../lib/work/trust/answer.ts";
import { contentOf } from "../lib/work/trust/content.ts";
import { describeChanges } from "../lib/work/trust/describe.ts";
import { WHAT_TRUST_ALLOWS } from "../lib/work/trust/words.ts";
import type { Option } from "./by-kind.ts";
import { textContent } from "./calls.ts";
import type { ClientChannel } from "./client-channel.ts";
import { asMarkdown } from "./markdown.ts";

/** No choice has the kind `allow_once`, because a client may pick that kind without asking the user. */
const CHOICES: Option[] = [
  { name: "Do not trust", kind: "reject_once" },
  { name: "Trust and remember", kind: "allow_always" },
];

export interface TrustStatus {
  trusted: boolean;
  /** What to tell the user with the question, if there is one to ask. */
  question?: string;
  problem?: string;
}

export async function trustStatusOf(cwd: string): Promise<TrustStatus> {
  const trust = trustOf(cwd);
  const folder = oneLine(shortPath(cwd));
  if (trust.state === "unreadable") {
    return { trusted: false, problem: `${folder} is not trusted, as it could not be checked. ${trust.problem}` };
  }
  if (trust.state === "changed") {
    return {
      trusted: false,
      question: `${folder} has changed since you trusted it:\n\n${describeChanges(trust.changes)}`,
    };
  }
  if (trust.state === "unrecorded") await recordTrustedContent(cwd, trust.content);
  if (trust.state !== "unanswered") return { trusted: trust.state !== "refused" };
  if (!hasTrustRequiringProjectResources(cwd)) return { trusted: true };
  const usual = SettingsManager.create(cwd, getAgentDir(), { projectTrusted: false }).getDefaultProjectTrust();
  if (usual !== "ask") return { trusted: usual === "always" };
  return { trusted: false, question: `${folder} has its own pi settings, extensions, skills or prompts.` };
}

/** Asks the user. A yes is saved for the files as they were when the question was shown. */
export async function askTrust(channel: ClientChannel, cwd: string, question: string): Promise<boolean> {
  const files = contentOf(cwd);
  const content = [textContent(asMarkdown(`${question}\n\n${WHAT_TRUST_ALLOWS}`.trim()))];
  const index = await channel.question({ title: `Trust ${oneLine(shortPath(cwd))}?`, content }, CHOICES);
  if (CHOICES[index ?? -1]?.kind !== "allow_always") return false;
  await saveAnswer(cwd, files);
  return true;
}
