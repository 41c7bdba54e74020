// The review that the user's numbers refer to.

import { join } from "node:path";
import { lazy } from "../../../lib/base/lazy.ts";
import { listSome } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { gateOf } from "../../../lib/work/gate/gate.ts";
import { tryGit } from "../../../lib/work/git/git.ts";
import { repoRoot } from "../../../lib/work/git/repo.ts";
import { isAlive } from "../../../lib/work/process/tree.mjs";
import type { Finding } from "./findings.ts";
import { foldersOf, hasFixes, openFindings, type Report } from "./report.ts";
import { latestReport, readReport, saveReport } from "./saved.ts";

function shown(dock: Dock): { runId?: string } {
  return dock.service("swarm-review-shown", () => ({}));
}

export function shownReviewId(dock: Dock): string | undefined {
  return shown(dock).runId;
}

export function noteShown(dock: Dock, { runId }: Report): void {
  shown(dock).runId = runId;
}

/**
 * The review that this conversation showed last, since another pi may have run its own meanwhile. If it showed none,
 * the repository's latest.
 */
export async function lastReview(dock: Dock, runId = shown(dock).runId): Promise<Report | undefined> {
  const report = await savedReview(dock, runId);
  if (!report) return undefined;
  if (hasFixes(report)) {
    const { filesOnDisk, followFixes } = await lazy(() => import("./memory/fixes.ts"));
    // Saving it keeps the number of a finding that has come back.
    if (await followFixes(report, await filesOnDisk(dock, report), "checkout")) await saveReport(report);
  }
  // A file may have been denied since the review quoted it.
  const [withholds, { root }] = [await gateOf(dock).withholds(), foldersOf(report)];
  for (const finding of [...report.findings, ...report.dismissed]) {
    if (withholds(join(root, finding.file))) Object.assign(finding, { quote: "", proof: undefined });
  }
  return report;
}

async function savedReview(dock: Dock, runId?: string): Promise<Report | undefined> {
  if (runId) return readReport(runId);
  const root = await repoRoot(dock.ctx.cwd).catch(() => undefined);
  if (!root) return undefined;
  return latestReport(({ repos, state, owner }) => repos.includes(root) && (state === "finished" || !isAlive(owner)));
}

/** The findings with these numbers. It throws if one is not there, or if the review was of another branch. */
export async function findingsNumbered(
  dock: Dock,
  numbers: number[],
  runId?: string,
): Promise<{ report: Report; findings: Finding[] }> {
  const report = await lastReview(dock, runId);
  if (!report) throw new Error("Those numbers belong to no review. Run /swarm review first.");
  for (const { root, branch } of report.compared) {
    const now = (await tryGit(root, ["branch", "--show-current"])).stdout.trim();
    if (branch && !report.target && now !== branch)
      throw new Error(`The last review was of ${branch}. Switch back to it, or review this branch.`);
  }
  const open = openFindings(report);
  const findings = [...new Set(numbers)].map((number) => {
    const finding = open.find((it) => it.number === number);
    if (finding) return finding;
    if (report.dismissed.some((it) => it.number === number)) {
      throw new Error(
        `Finding ${number} is dismissed, so nothing was done. /swarm undismiss ${number} takes that back.`,
      );
    }
    const known =
      open.length > 0
        ? `It has ${listSome(
            open.map((it) => String(it.number)),
            40,
          )}`
        : "It has no open findings";
    throw new Error(`The last review has no finding ${number}, so nothing was done. ${known}.`);
  });
  return { report, findings };
}
