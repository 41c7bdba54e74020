// What each fix lane is asked to do: the caller's items, and findings of the last review.
import { oneLine } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import type { ProofAttempt } from "../proof/check.ts";
import { proofForFixer } from "../proof/prompt.ts";
import { repoOf } from "../review/change.ts";
import type { Finding } from "../review/findings.ts";
import { findingsNumbered } from "../review/last-review.ts";
import { foldersOf } from "../review/report.ts";
import { NEARBY_LINES } from "../review/similar.ts";
import { MAX_ITEMS, type Request } from "../schema.ts";
import { findingsTask } from "./prompt.ts";

export interface FixItem {
  title: string;
  task: string;
  /** The run of the review that `findings` are numbers of. */
  review?: string;
  findings: number[];
  /** A line for each finding, with its number and title. */
  about: string[];
  proofs: (ProofAttempt & { number?: number })[];
}

export async function itemsOf(
  dock: Dock,
  root: string,
  { items = [], findings: numbers = [], review }: Request,
): Promise<FixItem[]> {
  const all = [...numbers, ...items.flatMap((item) => item.findings ?? [])];
  const { runId, findings = [] } = all.length > 0 ? await findingsInRepo(dock, root, all, review) : {};
  const named = (wanted: number[] = []): Finding[] => findings.filter(({ number = 0 }) => wanted.includes(number));
  const made = [
    ...items.map(({ title, task, findings }) => withProofs(title, task, named(findings))),
    ...groupNearbyFindings(named(numbers)).map((group) =>
      withProofs(group[0].title.slice(0, 200), findingsTask(group), group),
    ),
  ];
  if (made.length === 0)
    throw new Error("fix needs `items`: a list of { title, task }. Or give `findings`, by number.");
  if (made.length > MAX_ITEMS)
    throw new Error(`That is ${made.length} fixes, and the limit is ${MAX_ITEMS}. Name fewer.`);
  return made.map((item) => ({ ...item, review: runId }));
}

/** With paths from this repository's root. */
async function findingsInRepo(
  dock: Dock,
  root: string,
  numbers: number[],
  runId?: string,
): Promise<{ runId: string; findings: Finding[] }> {
  const { report, findings } = await findingsNumbered(dock, numbers, runId);
  const { repos } = foldersOf(report);
  const here = findings.map((finding) => {
    const repo = repoOf(repos, finding.file);
    if (repo?.root === root) return { ...finding, file: finding.file.slice(repo.prefix.length) };
    throw new Error(
      `Finding ${finding.number} is in ${repo?.root}, and fixes go to the repository that pi runs in. Start pi there.`,
    );
  });
  return { runId: report.runId, findings: here };
}

/** Fixes of neighbouring lines would conflict, so one lane makes them. */
function groupNearbyFindings(findings: Finding[]): [Finding, ...Finding[]][] {
  const groups: [Finding, ...Finding[]][] = [];
  for (const finding of findings) {
    const isNear = ({ file, line }: Finding): boolean =>
      file === finding.file && Math.abs(line - finding.line) <= NEARBY_LINES;
    const group = groups.find((it) => it.some(isNear));
    if (group) group.push(finding);
    else groups.push([finding]);
  }
  return groups;
}

function withProofs(title: string, task: string, findings: Finding[]): FixItem {
  const proofs = findings.flatMap(({ number, proof }) =>
    proof?.command ? [{ number, command: proof.command, files: proof.files ?? [], output: proof.output }] : [],
  );
  return {
    title,
    task: [task, ...proofs.map((proof) => proofForFixer(proof, proof.output))].join("\n\n"),
    findings: findings.flatMap(({ number }) => number ?? []),
    about: findings.map((it) => `Finding ${it.number}: ${oneLine(it.title, 200)}`),
    proofs,
  };
}
