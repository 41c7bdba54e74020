// Has the candidates judged, and decides what became of the findings of the review before.
import { showsDefect } from "../proof/proof.ts";
import type { Finding } from "./findings.ts";
import { runJudges } from "./judges.ts";
import { dismissalOf } from "./memory/dismissals.ts";
import { matchEarlier, mayBeFixed } from "./memory/earlier.ts";
import { recallRefuted, rememberRefuted } from "./memory/refuted.ts";
import type { Plan } from "./plan.ts";
import type { Progress } from "./progress.ts";

/** Gives the report's findings, and sets its `fixed`. If proofs are on, the stored ones have been run again. */
export async function judgeAndReconcile(plan: Plan, progress: Progress, found: Finding[]): Promise<Finding[]> {
  const { earlier, effort, dismissals } = plan;
  const { report } = progress;
  const carried = earlier?.carried ?? [];
  const mayBeGone = (it: Finding): boolean => earlier !== undefined && mayBeFixed(earlier, it);
  // A finder may report again what another part's finder found last time. The new finding then replaces the old one.
  const open = [...(earlier?.toCheck ?? []), ...carried].filter(({ verdict }) => verdict !== "REFUTED");
  const unseen = earlier ? matchEarlier(found, open) : [];

  // A finding that no finder repeated counts as fixed only if its lines were edited. If it has a proof, the proof
  // decides instead.
  const allRead = report.parts.every(({ read }) => read);
  const fixed = unseen.filter((it) =>
    it.proof?.command ? it.proof.result === "now passes" : allRead && earlier?.edited.has(it),
  );
  let findings = [...found, ...unseen.filter((it) => !fixed.includes(it))];
  if (effort !== "quick") {
    const { root } = plan.change;
    const unproven = (list: Finding[]): Finding[] => list.filter(({ proof }) => !proof?.command);
    if (!plan.isolated) await progress.orWarn(recallRefuted(root, plan.code, unproven(found)));
    const unsettled = findings.filter((it) => !it.remembered && !dismissalOf(it, dismissals));
    const asked = unsettled.filter((it) => !carried.includes(it) || it.verdict === "UNVERIFIED");
    // An edit in one part can fix a finding in another. Those keep their verdict where the judges have no room.
    const elsewhere = unsettled.filter((it) => !asked.includes(it) && mayBeGone(it) && !showsDefect(it.proof));
    asked.push(...elsewhere.slice(0, Math.max(0, plan.maxVerifiers - asked.length)));
    const judged = (await runJudges(plan, progress, asked)).map((it) => letProofOverrule(it, mayBeGone(it)));
    // What is refuted after an edit may rest on that edit, which can be taken back with no change near the finding.
    const lasting = unproven(judged).filter((it) => it.status !== "still open" || !mayBeGone(it));
    if (!plan.isolated) await progress.orWarn(rememberRefuted(root, plan.code, lasting));
    // A finding that a finder has just reported again counts as refuted, not as fixed, unless its proof now passes.
    const isMended = (it: Finding): boolean =>
      it.verdict === "REFUTED" &&
      it.status === "still open" &&
      mayBeGone(it) &&
      (it.proof?.result === "now passes" || unseen.some((old) => isSameClaim(old, it)));
    fixed.push(...judged.filter(isMended));
    findings = [...judged.filter((it) => !isMended(it)), ...findings.filter((it) => !asked.includes(it))];
  }
  report.fixed = fixed.map((it) => ({ ...it, status: "fixed" }));
  return [...findings, ...carried.filter(({ verdict }) => verdict === "REFUTED")].map((it) =>
    it.verdict === "REFUTED" ? { ...it, number: undefined, status: undefined, proven: false } : it,
  );
}

/**
 * A judge cannot refute a finding whose proof has just shown the defect, or showed it earlier on code that nobody has
 * edited since.
 */
function letProofOverrule(finding: Finding, mayBeGone: boolean): Finding {
  const { proof, proven, verdict } = finding;
  const stands = showsDefect(proof) || (proof?.result === "outdated" && !mayBeGone);
  if (stands && verdict === "REFUTED")
    return { ...finding, verdict: "CONFIRMED", reason: `Overruled by the finding's proof: ${finding.reason}` };
  return proven ? { ...finding, verdict: "CONFIRMED" } : finding;
}

function isSameClaim(a: Finding, b: Finding): boolean {
  return a.file === b.file && a.line === b.line && a.title === b.title && a.scenario === b.scenario;
}
