// What changed and why, in the commits' own words, and where a reviewer should start.

import { codeSpan, count, oneLine } from "../../../lib/base/text.ts";
import { inertMarkdown } from "../../../lib/domain/github/inert.ts";
import { git, splitNul } from "../../../lib/work/git/git.ts";
import type { Journey } from "../journey.ts";
import { forkPoint } from "../remote.ts";
import { MAX_LISTED } from "../report.ts";

const MAX_FILES = 5;
const MAX_PARAGRAPH_CHARS = 1000;
const TRAILER = /^(\w+-)+(by|id): .*$/gim;
const TEST = /(^|\/)(tests?|specs?|__tests__)\/|[._](test|spec)\.\w+$|(^|\/)test_/i;
const GENERATED = /(\.lock|\.lockb|-lock\.\w+|\.sum|\.snap|\.min\.\w+|\.map)$/i;

export interface ChangedFile {
  path: string;
  added: number;
  removed: number;
}

/** Oldest first. A merge of the base is no part of the work. */
export async function commitMessages(journey: Journey): Promise<string[]> {
  const log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%B"];
  return splitNul(await git(journey.root, [...log, `${await forkPoint(journey)}..HEAD`, "--"]));
}

export async function changedFiles(journey: Journey): Promise<ChangedFile[]> {
  const stat = await git(journey.root, ["diff-tree", "-r", "-z", "--numstat", await forkPoint(journey), "HEAD"]);
  return splitNul(stat).map((line) => {
    const [added, removed, ...path] = line.split("\t");
    return { path: path.join("\t"), added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}

/** A bullet for each subject, with the paragraphs of its body below it. Trailers hold people's addresses. */
export function describeCommits(messages: string[]): string {
  const items = messages.slice(0, MAX_LISTED).map((message) => {
    const [subject = "", ...body] = message.split("\n");
    const paragraphs = body
      .join("\n")
      .replace(TRAILER, "")
      .split(/\n\s*\n|\n[-*] /);
    const lines = [subject, ...paragraphs].map((it) => inertMarkdown(oneLine(it, MAX_PARAGRAPH_CHARS)));
    return `- ${lines.filter(Boolean).join("\n\n  ")}`;
  });
  const rest = messages.length - items.length;
  return [...items, ...(rest > 0 ? [`- and ${rest} more`] : [])].join("\n");
}

/** Files in which the review found something, or that it has not seen, come first. Then the largest changes to code. */
export function whereToLook({ review, unreviewed = [] }: Journey, files: ChangedFile[]): string {
  const reasonFor = (path: string): string | undefined => {
    if (review?.open.some((it) => it.includes(`\`${path}:`))) return "a finding is open";
    if (review?.fixed.some(({ file }) => file === path)) return "a finding was fixed here";
    return unreviewed.includes(path) ? "changed after the review" : undefined;
  };
  const rank = ({ path }: ChangedFile): number =>
    GENERATED.test(path) ? 3 : reasonFor(path) ? 0 : TEST.test(path) ? 2 : 1;
  const first = files
    .toSorted((a, b) => rank(a) - rank(b) || b.added + b.removed - a.added - a.removed)
    .slice(0, MAX_FILES);
  const items = first.map(({ path, added, removed }, at) => {
    const reason = reasonFor(path) ?? (TEST.test(path) ? "tests" : undefined);
    return `${at + 1}. ${codeSpan(oneLine(path, 300))} (+${added} -${removed})${reason ? `: ${reason}` : ""}`;
  });
  const rest = files.length - first.length;
  return items.join("\n") + (rest > 0 ? `\n\nAnd ${count(rest, "more file")}.` : "");
}
