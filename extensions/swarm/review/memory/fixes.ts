// A finding counts as fixed only while its fix is in the files. Each fix records what it took away, and the finding is
// open again once that is back, whether by `/undo`, by git or by hand.
import type { Dock } from "../../../../lib/session/dock.ts";
import { isUndoneAt } from "../../../../lib/work/checkpoints/marks.ts";
import { gateOf } from "../../../../lib/work/gate/gate.ts";
import type { Worktree } from "../../../../lib/work/worktrees/records.ts";
import { type ChangedFile, changedFiles } from "../change.ts";
import { ReviewedCode } from "../code.ts";
import { digest } from "../digest.ts";
import { kindOf } from "../file-kind.ts";
import { type Finding, type Fix, type Versions, wordingsOf, worstFirst } from "../findings.ts";
import { placeAt } from "../place.ts";
import { foldersOf, openFindings, type Report } from "../report.ts";
import { readReport, saveReport } from "../saved.ts";
import { NEARBY_LINES, repeats } from "../similar.ts";
import type { EarlierReview } from "./earlier.ts";

const MAX_MENDED = 100;

/** The files of a change at one moment. */
export interface Files {
  code: ReviewedCode;
  versions: Versions;
}

/** What the files hold of a finding: the line with its code, the line that has at least its own text, and the rest. */
interface Sighting {
  file: string;
  anchor?: number;
  line?: number;
  versions: Versions;
}

export function versionsOf(files: ChangedFile[]): Versions {
  return Object.fromEntries(files.map(({ path, note, rows }) => [path, digest([note, rows])]));
}

/** The user's files as they are, against the report's base. Nothing if git no longer has that. */
export async function filesOnDisk(dock: Dock, report: Report): Promise<Files | undefined> {
  const [{ root, repos }, withholds] = [foldersOf(report), await gateOf(dock).withholds()];
  const files = (await Promise.all(repos.map((repo) => changedFiles(repo, withholds))).catch(() => undefined))?.flat();
  return files && { code: new ReviewedCode({ root, repos, files, withholds }), versions: versionsOf(files) };
}

async function sightingOf(finding: Finding, { code, versions }: Files): Promise<Sighting> {
  const place = { ...finding, file: await code.fileOf(finding) };
  return { file: place.file, anchor: await code.currentLineOf(place), line: await code.lineWith(place), versions };
}

/** Other files count only if the finding's own code is untouched, since most edits there are not its fix. */
function takenAway({ file }: Finding, before: Sighting, after: Sighting): Fix["took"] {
  const own = (["anchor", "line"] as const).filter((sign) => before[sign] && !after[sign]);
  const paths = own.length > 0 ? [] : Object.keys({ ...before.versions, ...after.versions });
  const edited = paths.filter(
    (path) => before.versions[path] !== after.versions[path] && (path === file || kindOf(path) !== "prose"),
  );
  return { own, versions: Object.fromEntries(edited.map((path) => [path, before.versions[path] ?? ""])) };
}

/** What an edit took away between the review that has this finding and `now`. */
export async function takenSince({ versions }: Report, finding: Finding, now: Files): Promise<Fix["took"]> {
  const before = { file: finding.file, anchor: finding.line, line: finding.line, versions: versions ?? now.versions };
  return takenAway(finding, before, await sightingOf(finding, now));
}

function holds({ merge, took }: Fix, now?: Sighting): boolean {
  if (merge && isUndoneAt(merge.repo, merge.at)) return false;
  if (!took || !now || !(now.anchor ?? now.line)) return true;
  const isAsBefore = ([path, version]: [string, string]): boolean => (now.versions[path] ?? "") === version;
  return !took.own.some((sign) => now[sign]) && !Object.entries(took.versions).some(isAsBefore);
}

/** Call it before a lane is merged, and its result afterwards. Nothing if the lane fixes no finding. */
export async function watchMerge(
  dock: Dock,
  { repo, fixes }: Worktree,
): Promise<((at: number) => Promise<void>) | undefined> {
  const old = fixes && (await readReport(fixes.review));
  if (!old) return undefined;
  const own = ({ findings, dismissed }: Report): Finding[] =>
    [...findings, ...dismissed].filter(({ number = 0 }) => fixes.findings.includes(number));
  const files = await filesOnDisk(dock, old);
  const sightings = new Map<number | undefined, Sighting>();
  if (files) for (const finding of own(old)) sightings.set(finding.number, await sightingOf(finding, files));
  return async (at) => {
    const [report = old, now] = await Promise.all([readReport(old.runId), filesOnDisk(dock, old)]);
    for (const finding of own(report)) {
      if (finding.fixes?.some(({ merge }) => merge?.at === at)) continue;
      const before = sightings.get(finding.number);
      const took = before && now && takenAway(finding, before, await sightingOf(finding, now));
      finding.fixes = [...(finding.fixes ?? []), { by: "merge", merge: { repo, at }, took }];
      finding.fixMerged = true;
    }
    await saveReport(report);
  };
}

/** The earlier findings that no longer stand, with their fixes: those of this review, and then those of older ones. */
export async function mendedSince(earlier: EarlierReview, standing: Finding[], now: Files): Promise<Finding[]> {
  const { report, toCheck, carried } = earlier;
  if (!report) return [];
  const isGone = (old: Finding): boolean =>
    old.verdict !== "REFUTED" && !now.code.isWithheld(old.file) && !standing.some((it) => isSame(it, old));
  const mended: Finding[] = [];
  for (const old of [...toCheck, ...carried].filter(isGone)) {
    // A merge knows better than a review which of the edits was the fix.
    const known = (!report.target && earlier.fixes.get(old)) || [{ took: await takenSince(report, old, now) }];
    mended.push({ ...old, number: undefined, fixes: known.map((fix) => ({ ...fix, by: "review" })) });
  }
  const older = (report.mended ?? []).filter(isGone).map((it) => ({ ...it, number: undefined }));
  return [...mended, ...older].slice(0, MAX_MENDED);
}

function isSame(a: Finding, b: Finding): boolean {
  const isSamePlace = Math.abs(a.line - b.line) <= NEARBY_LINES || a.lineHash === b.lineHash;
  return isSamePlace && repeats(wordingsOf(a), wordingsOf(b), a.quote);
}

/**
 * Brings a saved report up to the files of the user's checkout, or of the change that is reviewed next. It says whether
 * a finding came back or went again.
 */
export async function followFixes(
  report: Report,
  files: Files | undefined,
  of: "checkout" | "change",
): Promise<boolean> {
  const { findings, dismissed, mended = [] } = report;
  const gone: Finding[] = [];
  for (const finding of [...findings, ...dismissed, ...mended]) {
    if (!finding.fixes) continue;
    // What a target's commits have fixed does not depend on the checkout.
    const isOfCommit = of === "checkout" && report.target && mended.includes(finding);
    const now = files && !isOfCommit ? await sightingOf(finding, files) : undefined;
    const holding = finding.fixes.filter((fix) => holds(fix, now)).map(({ by }) => by);
    finding.fixMerged = holding.includes("merge");
    if (holding.includes("review") && !dismissed.includes(finding)) gone.push(finding);
    else if (holding.includes("proof")) finding.status = "fixed";
    if (holding.length > 0) continue;
    if (finding.status === "fixed") finding.status = "still open";
    // The proof passed on files that had the fix.
    if (finding.proof?.result === "now passes") finding.proof.result = "outdated";
    const line = now?.anchor ?? now?.line;
    if (files && now && line && mended.includes(finding))
      Object.assign(finding, await placeAt(files.code, now.file, line));
  }
  const [back, goneAgain] = [mended.filter((it) => !gone.includes(it)), gone.filter((it) => !mended.includes(it))];
  if (back.length + goneAgain.length === 0) return false;
  let last = Math.max(0, ...[...openFindings(report), ...dismissed, ...mended].map(({ number = 0 }) => number));
  for (const finding of back) finding.number ??= ++last;
  const isBack = (it: Finding): boolean => back.some((old) => isSame(it, old));
  const kept = findings.filter((it) => !gone.includes(it) && !(it.verdict === "REFUTED" && isBack(it)));
  report.findings = [...kept, ...back].sort(worstFirst);
  report.fixed = [
    ...report.fixed.filter((it) => !isBack(it)),
    ...goneAgain.map((it): Finding => ({ ...it, status: "fixed" })),
  ];
  report.mended = gone;
  return true;
}
