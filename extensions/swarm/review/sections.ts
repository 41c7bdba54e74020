// What the screen shows of a report.
import { quotedLines } from "./code.ts";
import { certaintyOf, evidenceOf, statusOf } from "./finding-text.ts";
import type { Finding } from "./findings.ts";
import { isComplete, nothingReviewed, type Report } from "./report.ts";
import { aboutLine, findingsShown, MAX_LISTED, nextStep, notesOf, titleOf } from "./report-text.ts";
import type { Entry, Sections } from "./section-types.ts";

export function sectionsOf(report: Report): Sections {
  const { inFull, rest } = findingsShown(report, false);
  const entries = [
    ...inFull.map((it) => entryOf(it, quotedLines(it.quote), evidenceOf(it))),
    ...rest.slice(0, MAX_LISTED).map((it) => entryOf(it, [], [])),
  ].sort((a, b) => a.number - b.number);
  const hasGaps = !isComplete(report) || report.dropped.length > 0;
  const { before, after } = notesOf(report, false);
  return {
    of: "review",
    headline: titleOf(report),
    tone: nothingReviewed(report) ? "error" : hasGaps ? "warning" : entries.length > 0 ? "accent" : "success",
    about: aboutLine(report),
    entries,
    unlisted: Math.max(0, rest.length - MAX_LISTED),
    notes: [...before, ...after].flat(),
    next: nextStep(report),
  };
}

export function entryOf(finding: Finding, quote: Entry["quote"], body: string[]): Entry {
  const { number = 0, severity, title, file, line } = finding;
  return {
    number,
    severity,
    title,
    file,
    line,
    certainty: certaintyOf(finding),
    status: statusOf(finding),
    quote,
    body,
  };
}
