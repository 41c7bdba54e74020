// What a commit's message says about bugs.
import type { Commit } from "./history.ts";

/** A commit's id or the start of it, or `#` and the number of a pull request. */
const REFERENCE = String.raw`(?:(?:the )?(?:commit|PR|pull request|change)s?:? )?[\[(\x60]*(?:https?://\S+/(?:commit/|(?=pull/)))?([0-9a-f]{7,64}|(?:#|pull/)\d{1,9})\b`;
const BLAME_PHRASES = [
  String.raw`regress(?:ion|ions|ed)(?: \w+){0,2}? (?:from|in|by|since|of|after)`,
  "(?:introduced|caused|broken|broke) (?:in|by|with|since)",
  "revert(?:s|ed|ing)?",
];
const BLAMING = new RegExp(String.raw`\b(?:${BLAME_PHRASES.join("|")}):? ${REFERENCE}`, "gi");
/** With a number in place of the commit, this form names an issue. */
const FIXES = /\bfix(?:es|ed)?:? (?:commit )?(?:https?:\/\/\S+\/commit\/)?([0-9a-f]{7,64})\b/gi;

const FIX = /\b(?:fix(?:e[sd]|ing)?|bug(?:fix)?|hotfix|regression|crash(?:es)?)\b/i;
const OTHER_KIND = /^(?:docs?|tests?|chore|ci|build|style|types?|feat|perf|refactor|release|examples?|deps)\b[^:]*:/i;
const NO_BEHAVIOUR =
  /\b(?:typos?|spelling|grammar|wording|comments?|docs?|documentation|readme|changelog|lint(?:er|ing|s)?|clippy|warnings?|formatting|indentation|white ?space|(?:code|coding) style|typings?|type (?:hints?|annotations?)|flaky|ci|bump)\b|\(types?\)|\bfix \S+ tests?\b/i;
const SURELY_A_BUG = /\b(?:bug|regression|crash(?:es)?)\b/i;
const REARRANGES =
  /^style\b|\b(?:reformat\w*|prettier|rustfmt|gofmt|clang-format|lint(?:er|ing|s)?|renam(?:e[sd]?|ing))\b/i;

/** The commits and pull requests that the message holds responsible. */
export function referencesIn({ message }: Commit): string[] {
  const text = message.replace(/\s+/g, " ");
  const found = [FIXES, BLAMING].flatMap((pattern) => [...text.matchAll(pattern)]);
  return [...new Set(found.map(([, name = ""]) => name.toLowerCase().replace("pull/", "#")))];
}

export function isRevert({ subject }: Commit): boolean {
  return /^(?:[\w()/-]+: )?revert/i.test(subject);
}

/** Whether the subject tells of a bug in what the program does. */
export function isFix(commit: Commit): boolean {
  return FIX.test(commit.subject) && !OTHER_KIND.test(commit.subject) && !isCosmetic(commit) && !isRevert(commit);
}

export function isCosmetic({ subject }: Commit): boolean {
  return NO_BEHAVIOUR.test(subject) && !SURELY_A_BUG.test(subject);
}

/** Such a commit touches lines without deciding what they do, so blame on it means little. */
export function onlyRearranges({ subject }: Commit): boolean {
  return REARRANGES.test(subject);
}

/** The message without its trailers, such as Signed-off-by. */
export function withoutTrailers({ message }: Commit): string {
  return message.replace(/^[\w-]+-by: .*\n?/gim, "").trim();
}
