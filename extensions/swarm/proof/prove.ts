// The third stage: a lane writes a proof of a finding, and code runs it.

import { Type } from "typebox";
import { listSome, messageOf } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { gateOf } from "../../../lib/work/gate/gate.ts";
import { git } from "../../../lib/work/git/git.ts";
import { describeLeftOut } from "../../../lib/work/git/left-out.ts";
import { openRepo } from "../../../lib/work/git/repo.ts";
import { commitTree } from "../../../lib/work/git/snapshot.ts";
import { withoutWithheld } from "../../../lib/work/git/withheld.ts";
import { projectContext } from "../../../lib/work/lanes/context.ts";
import type { ContextFile } from "../../../lib/work/lanes/types.ts";
import { unconfinedNote, whyNoOwnProofs } from "../../../lib/work/sandbox/unconfined.ts";
import { whyNotUntrusted } from "../../../lib/work/sandbox/untrusted.ts";
import { laneInWorktree, startingPoint } from "../../../lib/work/worktrees/create.ts";
import { withTemporaryWorktree } from "../../../lib/work/worktrees/temporary.ts";
import { type ChangedRepo, repoOf } from "../review/change.ts";
import type { Finding } from "../review/findings.ts";
import { rulesOfBase } from "../review/packet/base-rules.ts";
import type { Progress } from "../review/progress.ts";
import { foldersOf, type Report } from "../review/report.ts";
import { CommitTree } from "../review/target/tree.ts";
import { ANGLES } from "../schema.ts";
import { checkProof, copyOf, type ProofAttempt, type ProofCommits } from "./check.ts";
import { COMMAND, PROVER, proverTask } from "./prompt.ts";
import { candidateFiles, collectFiles, type Proof } from "./proof.ts";

export const MAX_PROOFS = 5;
const BEHAVIOUR = ANGLES.slice(0, 3);
export const proofAnswer = Type.Object({ command: Type.String({ maxLength: 10_000, description: COMMAND }) });

/** The worst findings about behaviour, less those that were tried on this very code. `findings` come worst first. */
export function worthProving(findings: Finding[]): Finding[] {
  return findings
    .filter(({ severity, angles }) => severity !== "low" && angles.some((angle) => BEHAVIOUR.includes(angle)))
    .slice(0, MAX_PROOFS)
    .filter(({ proof }) => !proof || proof.result === "outdated");
}

/** Gives each finding its `proof`. It never throws: an attempt that goes wrong is a proof that failed. */
export async function proveFindings(
  dock: Dock,
  progress: Progress,
  findings: Finding[],
  given?: ContextFile[],
): Promise<void> {
  const { lanes, report } = progress;
  if (findings.length === 0 || lanes.signal.aborted) return;
  const refusal = await (report.target ? whyNotUntrusted(dock) : whyNoOwnProofs(dock));
  if (refusal) {
    report.warnings.push(`No proof was tried: ${refusal}`);
    return;
  }
  const unconfined = await unconfinedNote(dock, "The proofs and their lanes");
  if (unconfined && !report.warnings.includes(unconfined)) report.warnings.push(unconfined);
  const { target } = report;
  const { root } = foldersOf(report);
  const withholds = await gateOf(dock).withholds();
  const ofBase =
    target &&
    (await rulesOfBase({ root, files: [], withholds }, new CommitTree(root, target.rulesFrom))).instructionsOf([])
      .files;
  const context = ofBase ?? given ?? projectContext(dock);
  lanes.stage("proving");
  const sidesByRepo = new Map<ChangedRepo, Promise<ProofCommits>>();
  const attempts = findings.map(async (finding) => {
    const repo = repoOf(report.compared, finding.file) as ChangedRepo;
    if (!sidesByRepo.has(repo)) sidesByRepo.set(repo, proofCommitsOf(dock, repo, report));
    const sides = await (sidesByRepo.get(repo) as Promise<ProofCommits>);
    const { command, files = [], result, output = "" } = finding.proof ?? {};
    const local = { ...finding, file: finding.file.slice(repo.prefix.length) };
    if (result === "outdated" && command)
      return { sides, file: local.file, attempt: { command, files }, earlier: output };
    return { sides, file: local.file, attempt: await writeProof(dock, progress, local, sides, context) };
  });
  // The checks run one by one, once all lanes have ended: two that wanted the same port would fail for that reason.
  for (const [at, written] of (await Promise.allSettled(attempts)).entries()) {
    const finding = findings[at] as Finding;
    const check = async (): Promise<Proof> => {
      if (written.status === "rejected") throw written.reason;
      const { attempt, sides, ...about } = written.value;
      return checkProof(dock, attempt, sides, { ...about, label: labelOf(finding), signal: lanes.signal });
    };
    const proof = await check().catch((error): Proof => ({ result: "failed", why: messageOf(error) }));
    if (proof.result === "failed" && lanes.signal.aborted) continue;
    const { command, files, output } = finding.proof ?? {};
    Object.assign(finding, { proof: { command, files, output, ...proof }, proven: proof.result === "proven" });
    if (proof.result === "proven") finding.verdict = "CONFIRMED";
  }
}

function labelOf({ number }: Finding): string {
  return `proof of ${number ?? "an earlier finding"}`;
}

/** A proof's shell could print any file, so withheld files are left out of its copies. */
async function proofCommitsOf(
  dock: Dock,
  { root, from }: ChangedRepo,
  { warnings, target }: Report,
): Promise<ProofCommits> {
  const repo = await openRepo(root);
  const [present, type] = await Promise.all([
    target ? { commit: target.head, leftOut: [] } : startingPoint(repo),
    git(root, ["cat-file", "-t", from]),
  ]);
  if (present.leftOut.length > 0) warnings.push(`The proofs ran without ${describeLeftOut(present.leftOut)}.`);
  const base = type === "commit" ? from : await commitTree(root, from, repo.head, "The files before the change");
  const { withheld, ...sides } = await withoutWithheld(
    root,
    { base, change: present.commit },
    await gateOf(dock).withholds(),
  );
  if (withheld.length > 0) warnings.push(`The proofs ran without these withheld files: ${listSome(withheld)}.`);
  return { repo: root, ...sides, untrusted: target !== undefined };
}

function writeProof(
  dock: Dock,
  progress: Progress,
  finding: Finding,
  sides: ProofCommits,
  context: ContextFile[],
): Promise<ProofAttempt> {
  const { repo, change, untrusted } = sides;
  // An untrusted copy has two commits of its own.
  const base = untrusted ? "HEAD~" : sides.base;
  const label = labelOf(finding);
  return withTemporaryWorktree(
    dock,
    { ...copyOf(sides, change), label, signal: progress.lanes.signal },
    async (path) => {
      const before = await candidateFiles(path);
      const spec = { label, role: PROVER, prompt: proverTask(finding, base), cwd: repo, schema: proofAnswer };
      const result = await progress.lanes.lane(
        laneInWorktree({ repo, path }, { ...spec, access: "write" as const, context, untrusted }),
      );
      progress.laneEnded("prover", result);
      if (result.status !== "done")
        throw new Error(`its lane ${result.status === "failed" ? "failed" : "did not finish"}: ${result.cause}`);
      const command = result.value.command.trim().replaceAll(path, ".");
      if (!command) throw new Error("its lane found no way to show it");
      return { command, files: await collectFiles(path, before, result.written) };
    },
  );
}
