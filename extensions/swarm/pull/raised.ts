// Ties a review's findings to what is on the pull request already. That decides what is posted, never what stands.

import { oneLine } from "../../../lib/base/text.ts";
import { bySeverity, type Finding, mergeFindings, wordingsOf } from "../review/findings.ts";
import { type EarlierReview, mayBeFixed } from "../review/memory/earlier.ts";
import type { Report } from "../review/report.ts";
import { repeats, sameDefect } from "../review/similar.ts";
import type { PullContext } from "./context.ts";
import type { History, OpenThread, Posted } from "./history.ts";

/** Adds the posted findings that this machine does not remember to those that the review checks again. */
export function withPosted(local: EarlierReview | undefined, pull?: PullContext): EarlierReview | undefined {
  if (!pull || pull.posted.length + pull.returned.length === 0) return local;
  const earlier: EarlierReview = local ?? {
    sameChange: false,
    carried: [],
    toCheck: [],
    edited: new Set(),
    editedFiles: new Set(),
    fixes: new Map(),
  };
  const known = [...earlier.carried, ...earlier.toCheck];
  markRaised(known, pull);
  for (const { finding, edited, commit } of pull.posted) {
    if (known.some(({ raised }) => raised?.key === finding.raised.key)) continue;
    const own = { ...finding };
    earlier.toCheck.push(own);
    if (edited) earlier.edited.add(own);
    for (const path of pull.editedSince.get(commit) ?? []) earlier.editedFiles.add(path);
  }
  for (const finding of pull.returned) {
    const isKnown = (it: Finding): boolean => repeats(wordingsOf(it), wordingsOf(finding), it.quote);
    if (![...earlier.carried, ...earlier.toCheck].some(isKnown)) earlier.toCheck.push({ ...finding });
  }
  return earlier;
}

/** Sets or clears `raised` on each finding, by what the pull request holds now. */
export function markRaised(findings: Finding[], { posted, threads }: History): void {
  const present = new Set([...posted.map(({ finding }) => finding), ...threads].map(({ raised }) => raised.key));
  const open = findings.filter(({ verdict }) => verdict !== "REFUTED");
  for (const finding of open) if (finding.raised && !present.has(finding.raised.key)) finding.raised = undefined;
  const taken = new Set(open.map(({ raised }) => raised?.key));
  const pairs = posted.flatMap(({ finding: old }) =>
    open
      .filter((it) => (!it.raised || it.raised.by) && repeats(wordingsOf(it), wordingsOf(old), it.quote))
      .map((match) => ({ old, match, distance: Math.abs(match.line - old.line) })),
  );
  for (const { old, match } of pairs.sort((a, b) => a.distance - b.distance)) {
    if (taken.has(old.raised.key) || (match.raised && !match.raised.by)) continue;
    taken.add(old.raised.key);
    match.raised = old.raised;
  }
  for (const finding of open) {
    finding.raised ??= threads.find((thread) => names(thread, finding))?.raised;
    if (finding.raised && finding.status !== "fixed") finding.status = "still open";
  }
}

function names({ path: file, line, comments }: OpenThread, finding: Finding): boolean {
  if (line === null || file !== finding.file) return false;
  const said = comments.map(({ body }) => ({ file, line, title: oneLine(body), scenario: oneLine(body, 2000) }));
  return wordingsOf(finding).some((wording) => said.some((it) => sameDefect(wording, it, finding.quote)));
}

/**
 * Gives the judged findings, and corrects `report.fixed`. A posted finding keeps its standing until code is edited or a
 * writer resolves it, so that no comment can talk a judge out of it.
 */
export function keepPosted(report: Report, judged: Finding[], pull?: PullContext): Finding[] {
  if (!pull) return judged;
  let findings = judged;
  markRaised(findings, pull);
  for (const { finding: old, commit } of pull.posted) {
    const isSame = ({ raised }: Finding): boolean => raised?.key === old.raised.key;
    if (report.effort === "quick") findings = withoutRewording(findings, old);
    const standing = findings.find((it) => isSame(it) && it.verdict !== "REFUTED");
    const isUntouched = !mayBeFixed({ editedFiles: pull.editedSince.get(commit) ?? new Set() }, old);
    if (standing || isUntouched) report.fixed = report.fixed.filter((it) => !isSame(it));
    if (!isUntouched) continue;
    if (!standing) findings = [...findings.filter((it) => !isSame(it)), { ...old }];
    else if (bySeverity(old, standing) < 0) standing.severity = old.severity;
  }
  return findings;
}

/** With no judge to ask, a finding on the line of a posted one that no finder repeated is that one in other words. */
function withoutRewording(findings: Finding[], old: Posted["finding"]): Finding[] {
  const unrepeated = findings.find((it) => it.raised?.key === old.raised.key && it.part === undefined);
  const reworded = findings.find((it) => !it.raised && it.file === old.file && it.line === old.line);
  if (!unrepeated || !reworded) return findings;
  const merged = mergeFindings([reworded, unrepeated]);
  return findings.filter((it) => it !== unrepeated).map((it) => (it === reworded ? merged : it));
}
