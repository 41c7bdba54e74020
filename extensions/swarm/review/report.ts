// A review's report, as it is saved in report.json.
import { codeSpan, listSome, oneLine } from "../../../lib/base/text.ts";
import type { Spend } from "../../../lib/work/models/spend.ts";
import type { Identity } from "../../../lib/work/process/tree.mjs";
import type { Posting } from "../pull/posting.ts";
import type { Angle, Effort } from "../schema.ts";
import type { Change, ChangedRepo } from "./change.ts";
import type { Claim, Finding } from "./findings.ts";
import type { Target } from "./target/target.ts";

export interface LaneRecord {
  label: string;
  /** A finder is stored as `reviewer`, and a judge as `verifier`. */
  role: "reviewer" | "verifier" | "prover";
  status: "done" | "failed" | "stopped" | "skipped";
  /** For a lane that is done: why it had to answer early. */
  cause?: string;
  spend: Spend;
  ms: number;
}

export interface PartRecord {
  id: string;
  pieces: string[];
  files: string[];
  lines: number;
  /** Every finder of it finished, in this review or in the one that it was `reused` from. */
  read: boolean;
  reused: boolean;
}

export interface Report {
  version: 1;
  runId: string;
  startedAt: number;
  /** `running` stays on disk when pi was killed. */
  state: "running" | "finished";
  owner: Identity;
  repos: string[];
  /** What each repository was compared with. */
  compared: ChangedRepo[];
  scope?: Change["scope"];
  target?: Target;
  /** The files of rules and settings that the target changes. The review followed those of its base. */
  changedRules?: string[];
  /** Set once the review was to be posted on its pull request. */
  posting?: Posting;
  change: string;
  notes?: string;
  files: number;
  model: string;
  effort: Effort;
  prove: boolean;
  /**
   * A hash of everything that a finder's answer depends on, apart from its part. Parts are reused only while it stays
   * the same.
   */
  basis?: string;
  /** The ids of the dismissals that finders were told of. */
  dismissals: number[];
  parts: PartRecord[];
  /** Worst first, and the refuted ones last. */
  findings: Finding[];
  /** Findings of the review before that are gone. */
  fixed: Finding[];
  dismissed: Finding[];
  /** Findings whose file name fits no file, or several. */
  dropped: (Claim & { part?: string })[];
  omitted: { path: string; why: string; isUnreadCode?: boolean }[];
  /** Evidence that did not fit into the packet. */
  leftOut: string[];
  skippedAngles: Angle[];
  warnings: string[];
  lanes: LaneRecord[];
  spend: Spend;
  /** Lanes whose spend is unknown. */
  unmetered?: number;
  ms: number;
}

export function omittedFrom(files: Change["files"]): Report["omitted"] {
  return files.flatMap(({ path, omitted: why, isUnreadCode }) =>
    why ? [{ path, why, ...(isUnreadCode && { isUnreadCode }) }] : [],
  );
}

/** A sentence of its own, so that no number of other omitted files can crowd these out. */
export function unreadCodeIn(omitted: Report["omitted"]): string | undefined {
  const names = omitted.filter((it) => it.isUnreadCode).map(({ path, why }) => `${codeSpan(oneLine(path))} (${why})`);
  if (names.length === 0) return undefined;
  return `Code that was not read: ${listSome(names, 20)}. Read it yourself, or mark it \`linguist-generated\` in the base branch's .gitattributes.`;
}

export function openFindings({ findings }: Report): Finding[] {
  return findings.filter(({ verdict }) => verdict !== "REFUTED");
}

export function nothingReviewed({ lanes, parts }: Report): boolean {
  return !parts.some(({ read }) => read) && !lanes.some(({ role, status }) => role === "reviewer" && status === "done");
}

/**
 * Whether every finder and judge finished its work. Proof lanes do not count, since a failed proof changes no finding.
 */
export function lanesFinished({ state, lanes }: Report): boolean {
  return (
    state === "finished" && lanes.every(({ role, status, cause }) => role === "prover" || (status === "done" && !cause))
  );
}

export function isComplete(report: Report): boolean {
  const unjudged = report.effort !== "quick" && report.findings.some(({ verdict }) => verdict === "UNVERIFIED");
  return lanesFinished(report) && !unjudged && !unreadCodeIn(report.omitted);
}
