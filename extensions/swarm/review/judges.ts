// The second stage: a judge sees the candidates together, joins those that are one defect, and rates them.

import { answerToolsFor, verdictsFor, withProposals } from "../pull/judging.ts";
import type { ReviewedCode } from "./code.ts";
import { bySeverity, claimOf, type Finding, type Group, mergeFindings } from "./findings.ts";
import { numberedDiff } from "./packet/numbered.ts";
import type { Packet } from "./packet/packet.ts";
import { placeAt } from "./place.ts";
import type { Plan } from "./plan.ts";
import type { Progress } from "./progress.ts";
import { judgeTask, REVIEWER } from "./prompt.ts";
import { sameJudgedDefect } from "./similar.ts";

/** More than this, and a judge would trace each of them less closely. */
const PER_JUDGE = 16;
/** For a candidate that points outside the judge's packet. */
const SHOWN = { linesAround: 30, characters: 6000 };

/** Gives one finding for each defect. Candidates that no judge rated stay unverified, with the cause. */
export async function runJudges(plan: Plan, progress: Progress, candidates: Finding[]): Promise<Finding[]> {
  const { maxVerifiers } = plan;
  const ranked = candidates.toSorted(bySeverity);
  const beyond = unverified(
    ranked.slice(maxVerifiers),
    `past the limit of ${maxVerifiers} (drydock.swarm.maxVerifiers)`,
  );
  const batches = batchesOf(ranked.slice(0, maxVerifiers));
  if (batches.length > 0) progress.lanes.stage("judging");
  const judged = batches.map(async (batch, at) => {
    const packet = likeliestPacket(plan.packets, batch);
    const result = await progress.lanes.lane({
      label: batches.length > 1 ? `judge ${at + 1}/${batches.length}` : "judge",
      role: REVIEWER,
      shared: packet?.text ?? plan.opening,
      prompt: judgeTask(batch, await codeOutside(plan.code, packet, batch)),
      ...(plan.place ?? { cwd: plan.change.root }),
      access: "read",
      schema: verdictsFor(plan.pull),
      answerTools: { all: answerToolsFor(plan.pull), own: "submit_verdicts" },
      context: packet?.context ?? plan.parts[0]?.instructions.files,
    });
    progress.laneEnded("verifier", result);
    return result.status === "done" ? applyVerdicts(plan, batch, result.value.groups) : unverified(batch, result.cause);
  });
  return [...(await joinAcrossJudges(plan.code, await Promise.all(judged))), ...beyond];
}

/**
 * Two judges may each move a candidate to the same place, and neither sees the other's. This joins such findings.
 * Findings that one judge kept apart stay apart, and a refuted or unverified one is never joined.
 */
async function joinAcrossJudges(code: ReviewedCode, byJudge: Finding[][]): Promise<Finding[]> {
  const defects: { judges: Set<number>; findings: [Finding, ...Finding[]] }[] = [];
  const isUpheld = ({ verdict }: Finding): boolean => verdict === "CONFIRMED" || verdict === "PLAUSIBLE";
  for (const [judge, own] of byJudge.entries()) {
    for (const finding of own) {
      const lines = await code.lines(finding.file);
      const isSame = (other: Finding): boolean =>
        isUpheld(finding) &&
        isUpheld(other) &&
        sameJudgedDefect(other, finding, [other, finding].map(({ line }) => lines[line - 1]).join(" "));
      const defect = defects.find(({ judges, findings }) => !judges.has(judge) && findings.some(isSame));
      if (defect) {
        defect.judges.add(judge);
        defect.findings.push(finding);
      } else defects.push({ judges: new Set([judge]), findings: [finding] });
    }
  }
  return defects.map(({ findings }) => {
    // The joined finding has the highest severity, and the words and reason of a judge that confirmed it.
    const { severity } = findings.sort(bySeverity)[0];
    return {
      ...mergeFindings(findings.sort((a, b) => +(b.verdict === "CONFIRMED") - +(a.verdict === "CONFIRMED"))),
      severity,
    };
  });
}

/** A file's candidates stay together unless they alone are too many, because that is where most duplicates are. */
export function batchesOf(candidates: Finding[]): Finding[][] {
  if (candidates.length <= PER_JUDGE) return candidates.length > 0 ? [candidates] : [];
  const inOrder = candidates.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  const batches: Finding[][] = [];
  for (const own of Map.groupBy(inOrder, ({ file }) => file).values()) {
    const last = batches.at(-1);
    if (last && last.length + own.length <= PER_JUDGE) last.push(...own);
    else while (own.length > 0) batches.push(own.splice(0, 2 * PER_JUDGE));
  }
  return batches;
}

/**
 * The packet that holds most of the candidates. Its finder has just paid for it, so the judge reads it from cache. If
 * none holds any, they are earlier findings, and a packet shows an edit that may have fixed them.
 */
function likeliestPacket(packets: Packet[], batch: Finding[]): Packet | undefined {
  const held = ({ part, paths }: Packet): number =>
    batch.filter((it) => it.part === part.id || paths.has(it.file)).length;
  return packets.toSorted((a, b) => held(b) - held(a))[0];
}

async function codeOutside(code: ReviewedCode, packet: Packet | undefined, batch: Finding[]): Promise<string> {
  const isShown = ({ file, line }: Finding): boolean =>
    packet?.part.pieces.some(
      (piece) =>
        piece.file.path === file &&
        piece.rows.some((row) => row.kind !== " " && Math.abs(row.line - line) <= SHOWN.linesAround),
    ) ?? false;
  const excerpts = batch
    .filter((candidate) => !isShown(candidate))
    .map(async ({ file: path, line }) => {
      const file = code.changed(path);
      const rows = file?.rows.filter((row) => Math.abs(row.line - line) <= SHOWN.linesAround) ?? [];
      const text =
        file && rows.some(({ kind }) => kind !== " ")
          ? numberedDiff([{ file, rows }], SHOWN.characters).text
          : `=== ${path} (not changed here)\n${await code.excerpt(path, line, SHOWN.linesAround)}`;
      return text.length > SHOWN.characters ? `${text.slice(0, SHOWN.characters).toWellFormed()}\n...` : text;
    });
  return [...new Set(await Promise.all(excerpts))].join("\n\n");
}

async function applyVerdicts(plan: Plan, batch: Finding[], groups: Group[]): Promise<Finding[]> {
  const waiting = new Map(batch.map((candidate, at) => [at + 1, candidate]));
  const findings: Finding[] = [];
  // A candidate that the judge names twice gets the verdict that keeps it in the report.
  for (const group of groups.toSorted((a, b) => +(a.verdict === "REFUTED") - +(b.verdict === "REFUTED"))) {
    const numbers = new Set(group.ids.flatMap((id) => id.match(/\d+/g) ?? []).map(Number));
    const [first, ...others] = [...numbers].flatMap((number) => waiting.get(number) ?? []).sort(bySeverity);
    for (const number of numbers) waiting.delete(number);
    if (!first) continue;
    const judged = await withVerdict(plan.code, mergeFindings([first, ...others]), group);
    findings.push(await withProposals(judged, group, plan));
  }
  return [...findings, ...unverified([...waiting.values()], "the judge left it out")];
}

async function withVerdict(
  code: ReviewedCode,
  finding: Finding,
  { verdict, reason, severity, title, ...place }: Group,
): Promise<Finding> {
  // A refuted claim keeps the higher severity, since a serious one is named in the report and is judged again in later
  // reviews.
  if (verdict === "REFUTED") {
    return {
      ...finding,
      verdict,
      reason,
      severity: bySeverity(finding, { severity }) < 0 ? finding.severity : severity,
    };
  }
  const file = await code.locate(place.file, new Set([finding.file]));
  const isReal = file !== undefined && place.line >= 1 && place.line <= (await code.lines(file)).length;
  const moved = isReal ? await placeAt(code, file, place.line) : undefined;
  const reworded = title !== finding.title || (moved && moved.file !== finding.file);
  const duplicates = reworded ? [claimOf(finding), ...finding.duplicates] : finding.duplicates;
  return { ...finding, ...moved, verdict, reason, severity, title, duplicates };
}

function unverified(candidates: Finding[], reason: string): Finding[] {
  return candidates.map((candidate) => ({ ...candidate, verdict: "UNVERIFIED", reason }));
}
