// What a judge may add on a pull request: the thread that names a defect, and a fix. Code checks both.

import { type Static, Type } from "typebox";
import { MASK } from "../../../lib/base/secrets/found.ts";
import { stripControls } from "../../../lib/base/text.ts";
import type { ReviewedCode } from "../review/code.ts";
import { ANSWER_TOOLS, type Finding, type Group, type Suggestion, verdictsAnswer } from "../review/findings.ts";
import type { PullContext } from "./context.ts";
import { FIELD } from "./prompt.ts";

const MAX_OLD_LINES = 6;
const MAX_NEW_LINES = 12;
const MAX_NEW_CHARS = 2000;

const thread = Type.Optional(Type.String({ description: FIELD.thread }));
const replacement = Type.Object(
  { old: Type.String({ description: FIELD.old }), new: Type.String({ description: FIELD.new }) },
  { description: FIELD.fix },
);
type Replacement = Static<typeof replacement>;

/** A review is told only of the fields that it has a use for. */
export function verdictsFor(pull?: PullContext): typeof verdictsAnswer {
  if (!pull) return verdictsAnswer;
  const group = Type.Object({
    ...verdictsAnswer.properties.groups.items.properties,
    ...(pull.evidence.labels.size > 0 && { thread }),
    ...(pull.suggests && { fix: Type.Optional(replacement) }),
  });
  return Type.Object({ groups: Type.Array(group) }) as unknown as typeof verdictsAnswer;
}

export function answerToolsFor(pull?: PullContext): typeof ANSWER_TOOLS {
  return ANSWER_TOOLS.map((tool) =>
    tool.schema === verdictsAnswer ? { ...tool, schema: verdictsFor(pull) } : tool,
  ) as typeof ANSWER_TOOLS;
}

export async function withProposals(
  finding: Finding,
  { thread = "", fix }: Group & { thread?: string; fix?: Replacement },
  { code, pull }: { code: ReviewedCode; pull?: PullContext },
): Promise<Finding> {
  if (!pull || finding.verdict === "REFUTED") return finding;
  const raised = finding.raised ?? pull.evidence.labels.get(thread?.trim().toUpperCase());
  const isWanted = pull.suggests && fix && finding.verdict === "CONFIRMED";
  const suggestion = isWanted ? suggestionFrom(fix, finding.line, await code.lines(finding.file), pull) : undefined;
  return { ...finding, raised, suggestion };
}

/** Nothing unless the old lines are the file's, around the finding, and the new ones can be posted exactly as they are. */
function suggestionFrom(
  fix: Replacement,
  line: number,
  lines: string[],
  { guard, head: commit }: PullContext,
): Suggestion | undefined {
  const [old, code] = [fix.old.replace(/\n$/, ""), fix.new.replace(/\n$/, "")];
  const size = old.split("\n").length;
  const isSmall = size <= MAX_OLD_LINES && code.split("\n").length <= MAX_NEW_LINES && code.length <= MAX_NEW_CHARS;
  const isPostable = stripControls(code) === code && guard.mask(code) === code && !code.includes(MASK);
  if (!isSmall || !isPostable || code === old) return undefined;
  const starts = Array.from({ length: size }, (_, back) => line - back).filter(
    (from) => from >= 1 && lines.slice(from - 1, from - 1 + size).join("\n") === old,
  );
  const [from] = starts;
  return from && starts.length === 1 ? { commit, from, to: from + size - 1, code } : undefined;
}
