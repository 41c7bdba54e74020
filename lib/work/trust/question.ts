// The one question whether to trust a project, for `/trust-project` and for an approval that offers it.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import { saveAnswer, trustOf } from "./answer.ts";
import { type Content, contentOf } from "./content.ts";
import { describeChanges } from "./describe.ts";
import { NOT_TRUSTED, WHAT_TRUST_ALLOWS, YES } from "./words.ts";

export interface TrustQuestion {
  cwd: string;
  /** What has changed since an earlier yes, if anything. */
  changes: string;
  /** The files as they are when the question is put. A yes is saved for these. */
  content: Content;
}

/** Throws if the project's files cannot be checked. */
export function trustQuestion(cwd: string): TrustQuestion {
  const trust = trustOf(cwd);
  if (trust.state === "unreadable") throw new Error(`${NOT_TRUSTED}, as it could not be checked. ${trust.problem}`);
  const changes = trust.state === "changed" ? `Changed since you trusted it:\n${describeChanges(trust.changes)}` : "";
  return { cwd, changes, content: "content" in trust ? trust.content : contentOf(cwd) };
}

/** Saves a yes. */
export async function askForTrust(
  { cwd, changes, content }: TrustQuestion,
  ui: ExtensionUIContext,
  signal: AbortSignal,
): Promise<boolean> {
  const title = [`Trust ${oneLine(shortPath(cwd))}?`, changes, WHAT_TRUST_ALLOWS].filter(Boolean).join("\n\n");
  const isYes = (await ui.select(title, [YES, "Not now"], { signal })) === YES;
  if (isYes) await saveAnswer(cwd, content);
  return isYes;
}
