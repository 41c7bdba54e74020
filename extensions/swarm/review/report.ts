// A review's report, as it is saved in report.json.
import { relativeWithSlashes } from "../../../lib/base/paths.ts";
import { codeSpan, listSome, oneLine } from "../../../lib/base/text.ts";
import type { Spend } from "../../../lib/work/models/spend.ts";
import type { Identity } from "../../../lib/work/process/tree.mjs";
import type { Posting } from "../pull/posting.ts";
import type { Angle, Effort } from "../schema.ts";
import { type Change, type ChangedRepo, commonFolder } from "./change.ts";
import type { Claim, Finding, Versions } from "./findings.ts";
import type { Target } from "./target/target.ts";
import { CommitTree } from "./target/tree.ts";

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
  /** The findings that this review or an earlier one saw go, as they last stood. One comes back if its fix does not hold. */
  mended?: Finding[];
  /** The change as it was read. */
  versions?: Versions;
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

/** The folder that a report's paths start from, its repositories, and a target's files. */
export function foldersOf({ repos, compared, target }: Pick<Report, "repos" | "compared" | "target">): {
  root: string;
  tree?: CommitTree;
  repos: ChangedRepo[];
} {
  const root = repos.reduce(commonFolder);
  const repoAt = (path: string): ChangedRepo =>
    compared.find((it) => it.root === path) ?? {
      root: path,
      prefix: path === root ? "" : `${relativeWithSlashes(root, path)}/`,
      head: "HEAD",
      from: "HEAD",
    };
  return { root, repos: repos.map(repoAt), tree: target && new CommitTree(root, target.head) };
}

export function hasFixes({ findings, dismissed, mended = [] }: Report): boolean {
  return [...findings, ...dismissed, ...mended].some(({ fixes }) => fixes);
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
