// What a review takes over from the one before it: parts that have not changed, and what became of its findings.
import { showsDefect } from "../../proof/proof.ts";
import type { Angle } from "../../schema.ts";
import type { Change } from "../change.ts";
import type { ReviewedCode } from "../code.ts";
import { kindOf } from "../file-kind.ts";
import { type Finding, type Fix, wordingsOf } from "../findings.ts";
import { fitsOnePart, type Piece } from "../packet/parts.ts";
import { placeAt } from "../place.ts";
import type { Report } from "../report.ts";
import { latestReport } from "../saved.ts";
import { repeats } from "../similar.ts";

export interface EarlierReview {
  /** None if all that is known of it is what it posted. */
  report?: Report;
  /** Not one changed line differs from what that review read. */
  sameChange: boolean;
  /** Findings of the parts that are not read again. */
  carried: Finding[];
  /** Open findings of the other parts, at their present lines where their code is unchanged. */
  toCheck: Finding[];
  /** Those of `toCheck` whose own lines were edited. */
  edited: Set<Finding>;
  /** The files whose diff is not what that review read. */
  editedFiles: Set<string>;
  /** The merges of fixes since that review, for the findings that have one which holds. */
  fixes: Map<Finding, Fix[]>;
}

/** Whether an edit since that review can have fixed a finding. An edit to prose fixes nothing in another file. */
export function mayBeFixed({ editedFiles }: Pick<EarlierReview, "editedFiles">, { file }: Finding): boolean {
  return editedFiles.has(file) || [...editedFiles].some((path) => kindOf(path) !== "prose");
}

/**
 * Whether a merged fix or a later proof run marks the finding as fixed. That status is not true of the files as the
 * review read them.
 */
export function wasFixedAfterReview({ proof, fixMerged }: Finding): boolean {
  return fixMerged === true || (proof?.afterReview === true && proof.command !== undefined && !showsDefect(proof));
}

/**
 * The last review of the same work. After a commit, uncommitted changes count as new work, while a branch stays the
 * same work. A target is never the same work as the user's own files.
 */
export function lastReviewOf({ repos, scope, target }: Change, skippedAngles: Angle[]): Promise<Report | undefined> {
  const identity = (report: Pick<Report, "compared" | "scope" | "skippedAngles" | "target">): string => {
    if (report.target) {
      const { kind, key = report.target.name } = report.target;
      return JSON.stringify([report.compared[0]?.root, kind, key, report.skippedAngles]);
    }
    const places = report.compared.map(({ root, branch, from }) => [
      root,
      branch,
      (scope !== "branch" || !branch) && from,
    ]);
    return JSON.stringify([places, report.scope, report.skippedAngles]);
  };
  const wanted = identity({ compared: repos, scope, skippedAngles, target });
  return latestReport((report) => identity(report) === wanted && report.parts.some(({ read }) => read));
}

/** The parts of that review which were read to the end, and whose pieces are all as they were. */
export function unchangedParts(report: Report, pieces: Piece[]): { id: string; pieces: Piece[] }[] {
  const byId = new Map(pieces.map((piece) => [piece.id, piece]));
  const parts = report.parts
    .filter((part) => part.read && part.pieces.every((id) => byId.has(id)))
    .map(({ id, pieces }) => ({ id, pieces: pieces.map((it) => byId.get(it) as Piece) }));
  // A small change is read whole, so that a new file is seen beside the ones that it goes with.
  const covered = parts.flatMap((part) => part.pieces).length;
  return fitsOnePart(pieces) && covered < pieces.length ? [] : parts;
}

export async function classifyEarlierFindings(
  report: Report,
  code: ReviewedCode,
  { pieces, reused, readAgain }: { pieces: Piece[]; reused: Set<string>; readAgain: Set<string> },
): Promise<EarlierReview> {
  const [before, now] = [new Set(report.parts.flatMap((part) => part.pieces)), new Set(pieces.map(({ id }) => id))];
  const sameChange = before.symmetricDifference(now).size === 0;
  const present = new Set(pieces.map(({ file }) => file.path));
  const editedFiles = new Set([
    ...pieces.filter(({ id }) => !before.has(id)).map(({ file }) => file.path),
    ...report.parts.flatMap(({ files }) => files).filter((path) => !present.has(path)),
  ]);
  const earlier: EarlierReview = {
    report,
    sameChange,
    carried: [],
    toCheck: [],
    edited: new Set(),
    editedFiles,
    fixes: new Map(),
  };
  for (const old of [...report.findings, ...report.dismissed]) {
    const file = await code.fileOf(old);
    if (code.isWithheld(file)) continue;
    const line = await code.currentLineOf({ ...old, file });
    const finding: Finding = { ...old, file, ...(line && (await placeAt(code, file, line))), number: undefined };
    const isOpen = old.verdict !== "REFUTED";
    if (isOpen) Object.assign(finding, { status: "still open", fixMerged: undefined, fixes: undefined });
    if (old.fixMerged && old.fixes)
      earlier.fixes.set(
        finding,
        old.fixes.filter(({ merge }) => merge),
      );
    // A proof that ran on different code has to be run again. A failed attempt at a proof is repeated when its part is
    // read again.
    const isCarried = line && reused.has(old.part ?? "") && !readAgain.has(file);
    if (old.proof?.command && (!sameChange || wasFixedAfterReview(old)))
      Object.assign(finding, { proven: false, proof: { ...old.proof, result: "outdated", afterReview: undefined } });
    else if (!sameChange && !isCarried) finding.proof = undefined;
    if (isCarried) earlier.carried.push(finding);
    else if (isOpen && report.findings.includes(old)) {
      earlier.toCheck.push(finding);
      if (!line) earlier.edited.add(finding);
    }
  }
  return earlier;
}

/**
 * Marks the candidates as new or still open, and gives the earlier findings that none of them repeats. Each earlier
 * finding goes to one candidate, the nearest.
 */
export function matchEarlier(candidates: Finding[], earlier: Finding[]): Finding[] {
  for (const candidate of candidates) candidate.status = "new";
  const pairs = earlier.flatMap((old) =>
    candidates
      .filter((it) => repeats(wordingsOf(it), wordingsOf(old), it.quote))
      .map((match) => ({ old, match, distance: Math.abs(match.line - old.line) })),
  );
  const unseen = new Set(earlier);
  for (const { old, match } of pairs.sort((a, b) => a.distance - b.distance)) {
    if (match.status === "new" && unseen.delete(old))
      Object.assign(match, { status: "still open", proof: old.proof, proven: old.proven, raised: old.raised });
  }
  return [...unseen];
}
