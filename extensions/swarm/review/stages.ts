// Runs a planned review: finders, then judges, then proofs.
import type { Dock } from "../../../lib/dock.ts";
import { noSpend } from "../../../lib/models/spend.ts";
import { thisPi } from "../../../lib/process/records.ts";
import { proveFindings, worthProving } from "../proof/prove.ts";
import type { SwarmRun } from "../runs.ts";
import { changedLines } from "./diff.ts";
import { runFinders } from "./finders.ts";
import { type Finding, toCandidates, worstFirst } from "./findings.ts";
import { runJudges } from "./judges.ts";
import { applyDismissals, dismissalOf } from "./memory/dismissals.ts";
import { matchEarlier } from "./memory/earlier.ts";
import { recallRefuted, rememberRefuted } from "./memory/refuted.ts";
import { instructionsFor } from "./packet/rules.ts";
import type { Plan } from "./plan.ts";
import { Progress } from "./progress.ts";
import { openFindings, type Report } from "./report.ts";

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
    runFinders(plan, progress, (sightings) => {
      candidates = toCandidates(sightings);
      show([...candidates, ...carried]);
    }),
  ]);
  show(await settle(plan, progress, candidates));
  if (plan.prove) {
    await progress.save();
    const context = plan.isolated ? instructionsFor(plan.change)([]).files : undefined;
    await proveFindings(dock, progress, worthProving(openFindings(report)), context);
    show([...report.findings.sort(worstFirst), ...report.dismissed]);
  }
  report.state = "finished";
  await progress.save();
  return report;
}

/** Has the candidates judged, and decides what became of the findings of the review before. */
async function settle(plan: Plan, progress: Progress, found: Finding[]): Promise<Finding[]> {
  const { earlier, effort, change, code, isolated, dismissals } = plan;
  const { report } = progress;
  // A finder may report again what another part's finder found last time. The newer word replaces the older.
  const open = [...(earlier?.toCheck ?? []), ...(earlier?.carried ?? [])].filter(
    ({ verdict }) => verdict !== "REFUTED",
  );
  const unseen = earlier ? matchEarlier(found, open) : [];
  const kept = (earlier?.carried ?? []).filter((it) => it.verdict === "REFUTED" || unseen.includes(it));
  const missing = unseen.filter((it) => !kept.includes(it));

  // A finder's silence shows a fix only where the finding's lines were edited. Otherwise the judge decides.
  const allRead = report.parts.every(({ read }) => read);
  const isFixed = (it: Finding): boolean =>
    allRead && (earlier?.edited.has(it) || (effort === "quick" && !earlier?.sameChange));
  const fixed = missing.filter(isFixed);
  const all = [...found, ...missing.filter((it) => !fixed.includes(it)), ...kept];
  let findings = all;
  if (effort !== "quick") {
    if (!isolated) await progress.orWarn(recallRefuted(change.root, code, found));
    const isSettled = (it: Finding): boolean =>
      it.remembered === true ||
      (kept.includes(it) && it.verdict !== "UNVERIFIED") ||
      dismissalOf(it, dismissals) !== undefined;
    const judged = await runJudges(
      plan,
      progress,
      all.filter((it) => !isSettled(it)),
    );
    if (!isolated) await progress.orWarn(rememberRefuted(change.root, code, judged));
    const mended = judged.filter(
      (it) => it.verdict === "REFUTED" && it.status === "still open" && !earlier?.sameChange,
    );
    fixed.push(...mended);
    findings = [...judged.filter((it) => !mended.includes(it)), ...all.filter(isSettled)];
  }
  report.fixed = fixed.map((it) => ({ ...it, status: "fixed" }));
  return findings.map((it) =>
    it.verdict === "REFUTED" ? { ...it, number: undefined, status: undefined, proven: false } : it,
  );
}

function emptyReport(runId: string, plan: Plan): Report {
  const { change, model, effort, prove, basis, leftOut, skippedAngles } = plan;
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
    change: change.description,
    files: change.files.length,
    ...{ model, effort, prove, basis, parts, leftOut, skippedAngles },
    dismissals: plan.dismissals.map(({ id }) => id),
    findings: [],
    fixed: [],
    dismissed: [],
    dropped: [],
    omitted: omittedFrom(change.files),
    warnings: [...plan.warnings],
    lanes: [],
    spend: noSpend(),
    ms: 0,
  };
}

export function omittedFrom(files: Plan["change"]["files"]): Report["omitted"] {
  return files.flatMap(({ path, omitted }) => (omitted ? [{ path, why: omitted }] : []));
}
