// The text of the review itself: the findings that are on no line, what was fixed, and what was not read.

import { codeSpan, count, listSome, oneLine } from "../../../lib/base/text.ts";
import { inertMarkdown } from "../../../lib/domain/github/inert.ts";
import { MAX_BODY_CHARS } from "../../../lib/domain/github/pull-reviews.ts";
import { isComplete, openFindings, type Report } from "../review/report.ts";
import { type Draft, folded, type Mask } from "./draft.ts";
import type { Posted } from "./history.ts";
import { withMarker } from "./marker.ts";

const MAX_FIXED_NAMED = 40;

export interface Contents {
  report: Report;
  commit: string;
  headMoved: boolean;
  /** Worst first. */
  drafts: Draft[];
  fixed: Posted[];
  mask: Mask;
}

export interface Summary {
  /** What a reader sees. */
  text: string;
  body: string;
  /** The findings in it. Those that found no room are posted by the next review. */
  held: Draft[];
}

/** Where the findings do not fit, the least severe are given by their titles, and at last only counted. */
export function summaryOf(contents: Contents): Summary {
  const own = contents.drafts.filter(({ lines }) => !lines);
  const keysOf = (posted: Posted[]): string[] => posted.map(({ finding }) => finding.raised.key);
  const fewer = (n: number): number => Math.floor(n * 0.8);
  for (let [inFull, named] = [own.length, own.length]; ; ) {
    const held = own.slice(0, named).map((draft, at) => (at < inFull ? draft : byTitle(draft)));
    const text = textOf(contents, held, own.length - named);
    const body = withMarker(
      text,
      contents.commit,
      held.map(({ record }) => record),
      keysOf(contents.fixed),
      keysOf(contents.fixed.filter(({ edited }) => edited)),
    );
    if (body.length <= MAX_BODY_CHARS || named === 0) return { text, body, held };
    if (inFull > 0) inFull = fewer(inFull);
    else named = fewer(named);
  }
}

function byTitle(draft: Draft): Draft {
  const { severity, title } = draft.record;
  return { ...draft, text: `**${severity}:** ${inertMarkdown(title)}`, record: { ...draft.record, scenario: "" } };
}

function textOf(contents: Contents, held: Draft[], beyond: number): string {
  const { report, commit, headMoved, drafts, fixed, mask } = contents;
  const name = (path: string): string => codeSpan(oneLine(mask(path)));
  const entry = ({ record, text }: Draft): string => `${name(`${record.file}:${record.line}`)}\n\n${text}`;
  const { low = [], others = [] } = Object.groupBy(held, (it) => (it.record.severity === "low" ? "low" : "others"));
  const raised = openFindings(report).filter((it) => it.raised).length;
  const tally = [
    drafts.length > 0 ? count(drafts.length, "new finding") : "nothing new",
    fixed.length > 0 && `${fixed.length} fixed`,
    raised > 0 && `${raised} raised before and still open`,
  ];
  const fixedLines = fixed
    .slice(0, MAX_FIXED_NAMED)
    .map(({ finding }) => `- ${inertMarkdown(oneLine(mask(finding.title)))} · ${name(finding.file)}`);
  if (fixed.length > MAX_FIXED_NAMED) fixedLines.push(`- and ${fixed.length - MAX_FIXED_NAMED} more`);
  const blocks = [
    `**${isComplete(report) ? "Review" : "Partial review"} of ${commit.slice(0, 8)}:** ${tally.filter(Boolean).join(", ")}.`,
    headMoved && "The pull request has had a push since. That was not reviewed.",
    ...(others.length > 0 ? ["### Not on a line of the diff", ...others.map(entry)] : []),
    low.length > 0 && folded(count(low.length, "low finding"), low.map(entry).join("\n\n")),
    beyond > 0 && `${count(beyond, "more finding")} found no room here.`,
    fixed.length > 0 && `### Fixed\n\n${fixedLines.join("\n")}`,
    ...coverage(report, name),
    "<sub>Written by a model, through pi-drydock. Someone with write access dismisses a finding by resolving its thread.</sub>",
  ];
  return blocks.filter(Boolean).join("\n\n");
}

function coverage(report: Report, name: (path: string) => string): string[] {
  const lists = {
    "Not read to the end": report.parts.filter(({ read }) => !read).flatMap(({ files }) => files),
    "Code that was not read": report.omitted.filter((it) => it.isUnreadCode).map(({ path }) => path),
    "Not read": report.omitted.filter((it) => !it.isUnreadCode).map(({ path }) => path),
    "This change edits rules or settings, and the review followed those of the base": report.changedRules ?? [],
  };
  const lines = Object.entries(lists).flatMap(([what, paths]) =>
    paths.length > 0 ? `${what}: ${listSome([...new Set(paths)].map(name), 20)}.` : [],
  );
  const unplaced = report.dropped.length;
  return unplaced > 0 ? [...lines, `Only in the report, as no one file fits: ${count(unplaced, "finding")}.`] : lines;
}
