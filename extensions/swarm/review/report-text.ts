// A review's report as text: what to fix first, then what was and was not read or run.

import { shortPath } from "../../../lib/base/paths.ts";
import { codeSpan, count, listSome, oneLine } from "../../../lib/base/text.ts";
import { dataPath } from "../../../lib/host/data-path.ts";
import { spendLine } from "../../../lib/work/lanes/records.ts";
import { findingInFull, findingInOneLine, inline, placeOf } from "./finding-text.ts";
import { bySeverity, type Claim, type Finding, isSerious } from "./findings.ts";
import { isComplete, nothingReviewed, openFindings, type Report, unreadCodeIn } from "./report.ts";
import type { Note } from "./section-types.ts";

const VERDICTS = { CONFIRMED: "confirmed", PLAUSIBLE: "plausible", UNVERIFIED: "unverified", REFUTED: "refuted" };
/** How many findings the conversation shows in full, for a change of one part and of several. */
const IN_FULL = { small: 5, large: 10 };
const FIX_FIRST = 3;
/** There can be hundreds, and the conversation has to hold the report. */
export const MAX_LISTED = 40;

/** The saved copy has every finding in full, the refuted ones too. */
export function renderReport(report: Report, copy: "saved" | "conversation"): string {
  const saved = copy === "saved";
  const { inFull, rest } = findingsShown(report, saved);
  const { before, after } = notesOf(report, saved);
  const paragraph = (notes: Note[]): string => notes.map(({ text }) => text).join("\n");
  const next = !saved && nextStep(report);
  const blocks = [
    `## ${titleOf(report)}`,
    aboutLine(report),
    ...before.map(paragraph),
    inFull.length > 1 && whatToFixFirst(openFindings(report)),
    ...inFull.map(findingInFull),
    list(rest.map(findingInOneLine)).join("\n"),
    ...after.map(paragraph),
    next && `Next: ${next}`,
  ];
  return blocks.filter(Boolean).join("\n\n");
}

export function titleOf(report: Report): string {
  return `${headline(report)}${report.target ? ` · ${oneLine(report.change, 400)}` : ""}`;
}

export function aboutLine({ files, target, change, notes }: Report): string {
  return `${count(files, "file")}${target ? "" : `: ${oneLine(change, 400)}`}.${notes ? ` Notes: ${oneLine(notes, 200)}` : ""}`;
}

export function findingsShown(report: Report, saved: boolean): { inFull: Finding[]; rest: Finding[] } {
  const open = openFindings(report);
  const most = report.parts.length > 1 ? IN_FULL.large : IN_FULL.small;
  const inFull = saved ? open : open.filter(({ severity, raised }) => severity !== "low" && !raised?.by).slice(0, most);
  return { inFull, rest: open.filter((finding) => !inFull.includes(finding)) };
}

/** The paragraphs that stand before the open findings, and after them. */
export function notesOf(report: Report, saved: boolean): Record<"before" | "after", Note[][]> {
  const refuted = report.findings.filter(({ verdict }) => verdict === "REFUTED");
  const inFull = (heading: string, findings: Finding[]): Note[][] =>
    findings.length > 0 ? [`### ${heading}`, ...findings.map(findingInFull)].map((text) => notes("routine", text)) : [];
  return {
    before: [notes("notice", changedRulesLine(report)), notes("notice", unreadCodeIn(report.omitted))],
    after: [
      notes("notice", ...list(report.dropped.toSorted(bySeverity).map(droppedLine))),
      notes("fixed", ...list(report.fixed.map(fixedLine))),
      ...(saved
        ? [...inFull("Refuted", refuted), ...inFull("Dismissed", report.dismissed)]
        : [notes("routine", ...list(refuted.filter((it) => isSerious(it) || it.proof?.command).map(refutedLine)))]),
      coverage(report, saved).map(({ kind, text }) => ({ kind, text: `- ${text}` })),
      ...[...new Set(report.warnings)].map((warning) => notes("notice", `Warning: ${warning}`)),
      notes("spend", spendLine(report)),
      notes("routine", !saved && `Saved: ${codeSpan(shortPath(dataPath("swarm", report.runId, "report.md")))}`),
    ],
  };
}

export function nextStep(report: Report): string | undefined {
  const [first] = openFindings(report);
  return first && `/swarm fix ${first.number}, or /swarm to pick what to fix, prove or dismiss.`;
}

function notes(kind: Note["kind"], ...texts: (string | false | undefined)[]): Note[] {
  return texts.flatMap((text) => (text ? { kind, text } : []));
}

function changedRulesLine({ changedRules = [] }: Report): string | undefined {
  if (changedRules.length === 0) return undefined;
  const names = listSome(
    changedRules.map((path) => codeSpan(oneLine(path))),
    20,
  );
  return `This change edits rules or settings: ${names}. The review followed those of the base.`;
}

/** The findings in full take more than a screen, so the worst are named above them. */
function whatToFixFirst(open: Finding[]): string {
  const worst = open.filter((finding, at) => at === 0 || isSerious(finding)).slice(0, FIX_FIRST);
  return ["Fix first:", ...worst.map(({ number, title }) => `${number}. ${inline(title, 200)}`)].join("\n");
}

function list(lines: string[]): string[] {
  const more = lines.length > MAX_LISTED ? [`- ${lines.length - MAX_LISTED} more are in the saved report.`] : [];
  return [...lines.slice(0, MAX_LISTED), ...more];
}

function droppedLine({ severity, title, file, line, scenario }: Claim): string {
  const place = placeOf({ file: oneLine(file, 80), line });
  return `- Not judged, as no one file fits ${place}: [${severity}] ${inline(title, 200)} · ${oneLine(scenario, 400)}`;
}

function fixedLine({ title, file, proof, verdict, reason }: Finding): string {
  const judge = verdict === "REFUTED" && `Judge: ${oneLine(reason, 400)}`;
  const evidence = proof?.result === "now passes" ? "its proof now passes" : judge;
  return [`- Fixed: ${inline(title, 200)}`, codeSpan(file), evidence].filter(Boolean).join(" · ");
}

function refutedLine(finding: Finding): string {
  return `- Refuted: [${finding.severity}] ${inline(finding.title, 200)} · ${placeOf(finding)} · ${oneLine(finding.reason, 400)}`;
}

function headline(report: Report): string {
  const { findings, fixed, dismissed, dropped, lanes } = report;
  if (nothingReviewed(report)) {
    return `Review ${lanes.some(({ status }) => status === "failed") ? "failed" : "stopped"}: no finder finished`;
  }
  const tally = Object.entries(VERDICTS).flatMap(([verdict, word]) => {
    const own = findings.filter((finding) => finding.verdict === verdict);
    const proven = own.filter((finding) => finding.proven).length;
    return own.length > 0 ? [`${own.length} ${word}${proven > 0 ? ` (${proven} proven)` : ""}`] : [];
  });
  if (dropped.length > 0) tally.push(`${dropped.length} with an unclear file`);
  if (tally.length === 0) tally.push("no findings");
  if (fixed.length > 0) tally.push(`${fixed.length} fixed`);
  if (dismissed.length > 0) tally.push(`${dismissed.length} dismissed`);
  const finders = lanes.filter(({ role }) => role === "reviewer");
  const done = finders.filter(({ status }) => status === "done").length;
  const share = done < finders.length ? ` (${done} of ${finders.length} finders finished)` : "";
  return `${isComplete(report) ? "Review" : "Partial review"}: ${tally.join(", ")}${share}`;
}

function coverage(report: Report, saved: boolean): Note[] {
  const { lanes, parts, omitted, leftOut, skippedAngles, state } = report;
  const named = (paths: string[]): string => listSome([...new Set(paths)].map(codeSpan));
  const unread = parts.filter(({ read }) => !read).flatMap(({ files }) => files);
  const troubled = Map.groupBy(
    lanes.filter(({ role, status, cause }) => role !== "prover" && (status !== "done" || cause)),
    ({ status, cause }) =>
      `${{ failed: "failed", done: "had to answer early" }[status as string] ?? "did not finish"}: ${cause}`,
  );
  const gaps = [
    state === "running" && "The run had not ended when this was saved.",
    unread.length > 0 && `Not read to the end: ${named(unread)}`,
    ...[...troubled].map(
      ([what, group]) =>
        `${listSome(
          group.map(({ label }) => oneLine(label)),
          16,
        )} ${what}`,
    ),
  ];
  const routine = [
    ...[
      ...Map.groupBy(
        omitted.filter((it) => !it.isUnreadCode),
        ({ why }) => why,
      ),
    ].map(([why, files]) => `Not read (${why}): ${named(files.map(({ path }) => path))}`),
    leftOut.length > 0 && `Not given to the lanes: ${oneLine(leftOut.join("; "), 2000)}`,
    skippedAngles.length > 0 && `Angles not asked for: ${skippedAngles.join(", ")}`,
    whatWasRun(report, saved),
  ];
  return [...notes("routine", whatWasRead(report)), ...notes("notice", ...gaps), ...notes("routine", ...routine)];
}

function whatWasRead({ parts, effort }: Report): string | undefined {
  const read = parts.filter((part) => part.read);
  if (read.length === 0) return undefined;
  const lines = count(
    read.reduce((sum, part) => sum + part.lines, 0),
    "changed line",
  );
  const files = count(new Set(read.flatMap((part) => part.files)).size, "file");
  const reused = read.filter((part) => part.reused).length;
  const split = parts.length > 1 ? `, in ${count(read.length, "part")}` : "";
  const kept = reused > 0 ? `; ${count(reused, "part")} had not changed since the last review` : "";
  return `Read: ${lines} in ${files}${split}${kept}.${effort === "quick" ? " A quick review has no judge." : ""}`;
}

/** The saved copy is also what the review program prints, where no slash command can be typed. */
function whatWasRun(report: Report, saved: boolean): string {
  const tried = [...openFindings(report), ...report.fixed].filter(({ proof }) => proof && proof.result !== "outdated");
  const ran = tried.filter(({ proof }) => proof?.command).length;
  if (ran > 0) return `Ran: ${count(ran, "proof")}, and not the project's own tests.`;
  return `Ran: no code.${!saved && openFindings(report).length > 0 && !report.prove ? " /swarm prove N tries a finding out." : ""}`;
}
