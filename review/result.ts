// How a run of the program ended, and the exit code that follows from it.
import { bySeverity } from "../extensions/swarm/review/findings.ts";
import { lanesFinished, openFindings, type Report, unreadCodeIn } from "../extensions/swarm/review/report.ts";
import type { Severity } from "./options.ts";

export interface Result {
  /** None if the change could not be read. */
  report?: Report;
  /** For a person. */
  text: string;
  /** Why not all that was asked for was done. */
  error?: string;
}

function wasAllRun(report: Report): boolean {
  return lanesFinished(report) && report.parts.every(({ read }) => read);
}

/** Why a part of the change was not read, or a finding not judged. */
export function whyUnfinished(report: Report): string | undefined {
  if (wasAllRun(report)) return unreadCodeIn(report.omitted);
  const causes = new Set(report.lanes.flatMap(({ role, cause }) => (role !== "prover" && cause) || []));
  return `The review did not finish: ${[...causes].join("; ") || "a part was not read"}`;
}

/**
 * A finding wins over a failure, because a job that is allowed to end with 2 must still be stopped by it. In an
 * unfinished review it has to be judged, unless the review is a quick one, which has no judge.
 */
export function exitCodeOf({ report, error }: Result, failOn?: Severity): 0 | 1 | 2 {
  if (!report) return 2;
  const needsJudge = report.effort !== "quick" && !wasAllRun(report);
  const standing = openFindings(report).filter(({ verdict }) => !needsJudge || verdict !== "UNVERIFIED");
  if (failOn && standing.some((finding) => bySeverity(finding, { severity: failOn }) <= 0)) return 1;
  return error ? 2 : 0;
}
