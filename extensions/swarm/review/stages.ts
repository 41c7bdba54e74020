// Runs a planned review: finders, then judges, then proofs.

import { lazy } from "../../../lib/base/lazy.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { noSpend } from "../../../lib/work/models/spend.ts";
import { thisPi } from "../../../lib/work/process/records.ts";
import { keepPosted } from "../pull/raised.ts";
import type { SwarmRun } from "../runs.ts";
import { changedLines } from "./diff.ts";
import { runFinders } from "./finders.ts";
import { type Finding, toCandidates, worstFirst } from "./findings.ts";
import { applyDismissals } from "./memory/dismissals.ts";
import { instructionsFor } from "./packet/rules.ts";
import type { Plan } from "./plan.ts";
import { Progress } from "./progress.ts";
import { omittedFrom, openFindings, type Report } from "./report.ts";

export async function runReview(dock: Dock, run: SwarmRun, plan: Plan): Promise<Report> {
  const report = emptyReport(run.id, plan);
  const progress = new Progress(run.lanes, report, { saves: !plan.isolated });
  const carried = plan.earlier?.carried ?? [];
  const show = (findings: Finding[]): void => {
    Object.assign(report, { findings, dismissed: [] });
    applyDismissals(report, plan.dismissals);
    for (const [at, finding] of [...openFindings(report), ...report.dismissed].entries()) finding.number = at + 1;
  };

  let candidates: Finding[] = [];
  show(carried);
  await Promise.all([
    progress.save(),
    runFinders(plan, progress, (claims) => {
      candidates = toCandidates(claims);
      show([...candidates, ...carried]);
    }),
  ]);
  const proofs = plan.prove ? await lazy(() => import("../proof/prove.ts")) : undefined;
  if (proofs) {
    const stored = [...(plan.earlier?.toCheck ?? []), ...carried].filter(
      (it) => it.proof?.result === "outdated" && it.verdict !== "REFUTED" && !report.dismissed.includes(it),
    );
    await proofs.proveFindings(dock, progress, stored);
  }
  const { judgeAndReconcile } = await lazy(() => import("./reconcile.ts"));
  show(keepPosted(report, await judgeAndReconcile(plan, progress, candidates), plan.pull));
  const { mendedSince, versionsOf } = await lazy(() => import("./memory/fixes.ts"));
  report.versions = versionsOf(plan.change.files);
  const [standing, now] = [
    [...openFindings(report), ...report.dismissed],
    { code: plan.code, versions: report.versions },
  ];
  report.mended = plan.earlier && (await mendedSince(plan.earlier, standing, now));
  if (proofs) {
    await progress.save();
    const context = plan.isolated ? instructionsFor(plan.change)([]).files : undefined;
    await proofs.proveFindings(dock, progress, proofs.worthProving(openFindings(report)), context);
    show([...report.findings.sort(worstFirst), ...report.dismissed]);
  }
  report.state = "finished";
  await progress.save();
  return report;
}

function emptyReport(runId: string, plan: Plan): Report {
  const { change, model, notes, effort, prove, basis, leftOut, skippedAngles, earlier } = plan;
  const parts = plan.parts.map((part) => {
    const reused = !plan.packets.some((packet) => packet.part === part);
    return {
      id: part.id,
      pieces: part.pieces.map(({ id }) => id),
      files: [...new Set(part.pieces.map(({ file }) => file.path))],
      lines: part.pieces.reduce((sum, { rows }) => sum + changedLines(rows), 0),
      read: reused,
      reused,
    };
  });
  return {
    version: 1,
    runId,
    startedAt: Date.now(),
    state: "running",
    owner: thisPi(),
    repos: change.repos.map(({ root }) => root),
    compared: change.repos,
    scope: change.scope,
    target: change.target,
    changedRules: plan.changedRules,
    change: change.description,
    files: change.files.length,
    ...{ model, notes, effort, prove, basis, parts, leftOut, skippedAngles },
    dismissals: plan.dismissals.map(({ id }) => id),
    findings: [],
    fixed: [],
    mended: earlier?.report?.mended,
    dismissed: [],
    dropped: (earlier?.report?.dropped ?? []).filter(({ part }) => parts.some((it) => it.reused && it.id === part)),
    omitted: omittedFrom(change.files),
    warnings: [...plan.warnings],
    lanes: [],
    spend: noSpend(),
    ms: 0,
  };
}
