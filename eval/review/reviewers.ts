// The arms: the swarm's own review at an effort, and one plain reviewer.

import type { Change } from "../../extensions/swarm/review/change.ts";
import { ReviewedCode } from "../../extensions/swarm/review/code.ts";
import { findingsAnswer } from "../../extensions/swarm/review/findings.ts";
import { MAY_HOLD_SECRETS } from "../../extensions/swarm/review/omit.ts";
import { instructionsFor } from "../../extensions/swarm/review/packet/rules.ts";
import { planReview } from "../../extensions/swarm/review/plan.ts";
import { type LaneRecord, openFindings } from "../../extensions/swarm/review/report.ts";
import { runReview } from "../../extensions/swarm/review/stages.ts";
import type { Effort } from "../../extensions/swarm/schema.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { git } from "../../lib/work/git/git.ts";
import type { LaneRun } from "../../lib/work/lanes/run.ts";
import type { Engine } from "../../lib/work/lanes/types.ts";
import { NO_USER_CONFIG } from "../files.ts";
import { PLAIN_REVIEWER, plainTask } from "../prompt.ts";
import { BASE } from "./checkout.ts";
import type { ReportedFinding } from "./rows.ts";

export interface Review {
  dock: Dock;
  engine: Engine;
  lanes: LaneRun;
  change: Change;
  /** The message of the change's commit. */
  message?: string;
}

/** About half of the model's context, which leaves room to read files. */
const DIFF_CHARS_PER_TOKEN = 1.75;

export async function reviewWithSwarm(
  effort: Effort,
  { dock, engine, lanes, change }: Review,
): Promise<ReportedFinding[]> {
  const options = { isolated: true, signal: lanes.signal };
  const plan = await planReview(dock, change, { action: "review", effort }, engine, options);
  const report = await runReview(dock, { id: "", folder: "", lanes }, plan);
  lanes.signal.throwIfAborted();
  // A failed proof lane does not change the findings, so it does not fail the trial.
  requireAll(report.lanes.filter(({ role }) => role !== "prover"));
  return openFindings(report).map(reported);
}

export async function reviewWithOneLane({ engine, lanes, change, message }: Review): Promise<ReportedFinding[]> {
  const diff = await plainDiff(change);
  const room = Math.floor(engine.contextWindow * DIFF_CHARS_PER_TOKEN);
  const paths = change.files.map(({ path }) => path);
  const result = await lanes.lane({
    label: "plain",
    role: PLAIN_REVIEWER,
    prompt: plainTask(diff.slice(0, room).toWellFormed(), message, diff.length > room ? paths : undefined),
    cwd: change.root,
    access: "read",
    schema: findingsAnswer,
    context: instructionsFor(change)(paths).files,
  });
  requireAll([result]);
  // As in the swarm, a path may be spelt in several ways, and a finding in no real file is dropped.
  const code = new ReviewedCode(change);
  const findings: ReportedFinding[] = [];
  for (const finding of result.status === "done" ? result.value.findings : []) {
    const file = await code.locate(finding.file);
    if (file) findings.push(reported({ ...finding, file }));
  }
  return findings;
}

/** What `git diff` prints, with new files and without those that may hold secrets. */
async function plainDiff({ root, files }: Change): Promise<string> {
  const secret = files.filter(({ omitted }) => omitted === MAY_HOLD_SECRETS);
  const excluded = secret.flatMap(({ path, oldPath = path }) => [path, oldPath].map((it) => `:(exclude,literal)${it}`));
  await git(root, ["add", "--all", "--intent-to-add"], { env: NO_USER_CONFIG });
  return git(root, ["diff", "--no-ext-diff", BASE, "--", ...excluded], { env: NO_USER_CONFIG });
}

function reported({ file, line, severity, title, scenario, proven }: ReportedFinding): ReportedFinding {
  return { file, line, severity, title, scenario, proven };
}

/** Throws if a lane failed. Otherwise its failure would be scored as a review with no findings. */
function requireAll(lanes: Pick<LaneRecord, "label" | "status" | "cause">[]): void {
  const failed = lanes.find(({ status }) => status !== "done");
  if (failed) throw new Error(`lane ${failed.label}: ${failed.cause}`);
}
