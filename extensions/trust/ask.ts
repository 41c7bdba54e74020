import type { ProjectTrustContext } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../lib/base/paths.ts";
import { messageOf, oneLine, stripControls } from "../../lib/base/text.ts";
import { recordTrustedContent, saveAnswer, trustOf } from "../../lib/work/trust/answer.ts";
import { changesBetween, contentOf } from "../../lib/work/trust/content.ts";
import { describeChanges } from "../../lib/work/trust/describe.ts";
import { WHAT_TRUST_ALLOWS, YES } from "../../lib/work/trust/words.ts";

const YES_TO_CHANGES = "Trust the changes";

export type Screen = Pick<ProjectTrustContext, "hasUI" | "ui">;

interface Question {
  /** Says what a no does at this moment. It is the first choice, which pi's dialog highlights. */
  no: string;
  /** Tells the user why there was no question. */
  warn: (text: string) => void;
  signal?: AbortSignal;
}

/** False if the project has a saved yes that no longer holds and the user does not renew it. Never throws. */
export async function confirmChanges(cwd: string, screen: Screen, { no, warn, signal }: Question): Promise<boolean> {
  const folder = oneLine(shortPath(cwd));
  const unchecked = (problem: string): false => {
    warn(
      `${folder} is not trusted, as it could not be checked. ${stripControls(problem)}\n--approve trusts it for one run.`,
    );
    return false;
  };
  try {
    // Again after each yes: the files may have changed while the dialog was open.
    for (;;) {
      const trust = trustOf(cwd);
      if (trust.state === "unreadable") return unchecked(trust.problem);
      if (trust.state === "unrecorded") await recordTrustedContent(cwd, trust.content);
      if (trust.state !== "changed") return true;
      const what = `${folder} has changed since you trusted it:\n\n${describeChanges(trust.changes)}\n\n`;
      if (!screen.hasUI) {
        warn(`${what}It is not trusted now. Start pi there in a terminal to answer, or pass --approve for one run.`);
        return false;
      }
      const title = `${what}${WHAT_TRUST_ALLOWS}`;
      if ((await screen.ui.select(title, [no, YES_TO_CHANGES], { signal })) !== YES_TO_CHANGES) return false;
      await recordTrustedContent(cwd, trust.content);
    }
  } catch (error) {
    return unchecked(messageOf(error));
  }
}

/** The question for a project that was never asked about, and now has files for pi to load. Never throws. */
export async function confirmFirstFiles(cwd: string, screen: Screen, question: Question): Promise<boolean> {
  const folder = oneLine(shortPath(cwd));
  try {
    const content = contentOf(cwd);
    const files = describeChanges(changesBetween({ sha256: "", files: {} }, content));
    const title = `${folder} now has files for pi to load:\n\n${files}\n\n${WHAT_TRUST_ALLOWS}`;
    if (!screen.hasUI || (await screen.ui.select(title, [question.no, YES])) !== YES) return false;
    await saveAnswer(cwd, content);
  } catch (error) {
    question.warn(`${folder} is not trusted, as it could not be checked. ${stripControls(messageOf(error))}`);
    return false;
  }
  return confirmChanges(cwd, screen, question);
}
