// Whether a thread loads its project's resources, and the question where the user has yet to say.
import { getAgentDir, hasTrustRequiringProjectResources, SettingsManager } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../lib/base/paths.ts";
import { oneLine } from "../lib/base/text.ts";
import { recordTrustedContent, saveAnswer, trustOf } from "../lib/work/trust/answer.ts";
import { contentOf } from "../lib/work/trust/content.ts";
import { describeChanges } from "../lib/work/trust/describe.ts";
import { textContent } from "./calls.ts";
import { asMarkdown, type Line, type Option } from "./line.ts";

/** None is allow-once, which a client may take by itself. */
const CHOICES: Option[] = [
  { name: "Do not trust", kind: "reject_once" },
  { name: "Trust and remember", kind: "allow_always" },
];

export interface Standing {
  trusted: boolean;
  /** What to tell the user with the question, if there is one to ask. */
  question?: string;
  problem?: string;
}

export async function standingOf(cwd: string): Promise<Standing> {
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

/** Saves a yes, which is about the files as they were when the question was put. */
export async function askTrust(line: Line, cwd: string, question: string): Promise<boolean> {
  const files = contentOf(cwd);
  const content = [textContent(asMarkdown(`${question}\n\nThese files can run code and instruct the model.`))];
  const index = await line.question({ title: `Trust ${oneLine(shortPath(cwd))}?`, content }, CHOICES);
  if (CHOICES[index ?? -1]?.kind !== "allow_always") return false;
  await saveAnswer(cwd, files);
  return true;
}
