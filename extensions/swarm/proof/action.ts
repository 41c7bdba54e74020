// `/swarm prove 1 3`: proofs for findings of the last review, which are added to its report.

import { count } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { spendLine } from "../../../lib/work/lanes/records.ts";
import { findingInOneLine, proofText } from "../review/finding-text.ts";
import type { Finding } from "../review/findings.ts";
import { findingsNumbered } from "../review/last-review.ts";
import { filesOnDisk, takenSince } from "../review/memory/fixes.ts";
import { Progress } from "../review/progress.ts";
import { foldersOf, openFindings } from "../review/report.ts";
import { outcomeOf } from "../review/review.ts";
import type { Note, Sections } from "../review/section-types.ts";
import { entryOf } from "../review/sections.ts";
import { swarmSettings } from "../review/target/settings.ts";
import { chooseEngine, withRun } from "../runs.ts";
import type { Outcome, Request } from "../schema.ts";
import { whyNoProofs } from "./consent.ts";
import { showsDefect } from "./proof.ts";
import { MAX_PROOFS, proveFindings, worthProving } from "./prove.ts";

export async function prove(dock: Dock, request: Request, signal?: AbortSignal): Promise<Outcome> {
  const { findings: numbers = [], model } = request;
  const { report, findings: named } = await findingsNumbered(dock, numbers);
  if (report.compared.length === 0)
    throw new Error("The last review does not record its base. Run /swarm review --prove.");
  if (named.length > MAX_PROOFS) throw new Error(`At most ${MAX_PROOFS} findings are proven at a time. Name fewer.`);
  const findings = named.length > 0 ? named : worthProving(openFindings(report));
  if (findings.length === 0) return { text: "No finding about behaviour is left to try. Name one: /swarm prove N" };
  const [{ target }, { root }] = [report, foldersOf(report)];
  const refusal = target && (await whyNoProofs(dock, { root, target }, request, signal));
  if (refusal) return { text: refusal, failed: true };
  // A proof that once showed its defect is run again unchanged, on the present files. One that no longer fits the code
  // is written again.
  for (const { proof } of findings) if (proof?.command && proof.result !== "failed") proof.result = "outdated";
  const engine = await chooseEngine(dock, model, await swarmSettings(dock, { root, target }));
  const startedAt = Date.now();
  return withRun(dock, { action: "prove", engine, signal }, async ({ lanes }) => {
    const progress = new Progress(lanes, report, { saves: true });
    const known = report.warnings.length;
    for (const finding of findings) finding.proven = false;
    await proveFindings(dock, progress, findings);
    const now = target ? undefined : await filesOnDisk(dock, report);
    for (const finding of findings) {
      if (finding.proof) finding.proof.afterReview = true;
      const passes = finding.proof?.result === "now passes";
      // Earlier fixes no longer count if the defect shows in spite of them, or is gone without a merge.
      if (finding.fixMerged ? showsDefect(finding.proof) : passes || finding.status === "fixed") {
        const fixes = passes && now ? [{ by: "proof", took: await takenSince(report, finding, now) }] : undefined;
        Object.assign(finding, { fixMerged: undefined, fixes });
      }
      if (passes) finding.status = "fixed";
      else if (finding.status === "fixed") finding.status = "still open";
    }
    await progress.save();
    const passing = findings.filter(({ status }) => status === "fixed").length;
    const shown = findings.filter(({ proof }) => showsDefect(proof));
    const proven = findings.filter((finding) => finding.proven).length;
    const reproduced = shown.length > proven ? `, ${shown.length - proven} reproduced` : "";
    const headline = `Proofs: ${proven} of ${count(findings.length, "finding")} proven${reproduced}${passing > 0 ? `, ${passing} fixed` : ""}`;
    const { spend, unmetered } = lanes;
    const notes: Note[] = [
      ...report.warnings.slice(known).map((warning): Note => ({ kind: "notice", text: `Warning: ${warning}` })),
      { kind: "spend", text: spendLine({ spend, unmetered, ms: Date.now() - startedAt, model: engine.name }) },
    ];
    const evidence = ({ proof }: Finding): string[] => [proof ? proofText(proof) : ""].filter(Boolean);
    const blocks = [
      `## ${headline}`,
      ...findings.map((it) => [findingInOneLine(it).slice(2), ...evidence(it)].join("\n")),
      ...notes.map(({ text }) => text),
    ];
    const entries = findings.map((it) => entryOf(it, [], evidence(it)));
    const sections: Sections = { of: "proofs", headline, tone: "accent", entries, unlisted: 0, notes };
    return { ...outcomeOf(dock, report, blocks.join("\n\n")), sections, failed: shown.length + passing === 0 };
  });
}
