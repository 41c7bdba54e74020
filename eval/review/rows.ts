// From an arm's findings, paired with defects, to its row of the results.
import type { Finding } from "../../extensions/swarm/review/findings.ts";
import type { Row } from "../suite.ts";
import type { Defect } from "./score.ts";

export type ReportedFinding = Pick<Finding, "file" | "line" | "severity" | "title" | "scenario" | "proven">;

interface Detail {
  /** `defect` is the summary of the one that it was paired with. */
  findings: (ReportedFinding & { defect: string | null })[];
  missed: Omit<Defect, "fix">[];
}

export function scoreOf(
  defects: Defect[],
  findings: ReportedFinding[],
  pairs: Map<Defect, ReportedFinding>,
): Pick<Row, "counts" | "note" | "detail"> {
  const summaries = new Map([...pairs].map(([defect, finding]) => [finding, defect.summary]));
  const missed = defects.filter((defect) => !pairs.has(defect));
  const wrong = findings.filter((finding) => !summaries.has(finding));
  const notes = [
    ...missed.map(({ file, first }) => `missed ${file}:${first}`),
    ...wrong.map(({ file, line }) => `false ${file}:${line}`),
  ];
  const detail: Detail = {
    findings: findings.map((it) => ({ ...it, defect: summaries.get(it) ?? null })),
    missed: missed.map(({ fix, ...defect }) => defect),
  };
  const proven = findings.filter((it) => it.proven).length;
  return {
    counts: { found: pairs.size, missed: missed.length, false: wrong.length, proven },
    note: notes.join(", ") || undefined,
    detail,
  };
}

/** The findings of a saved row. */
export function findingsOf({ detail }: Row): ReportedFinding[] {
  return (detail as Detail).findings;
}
