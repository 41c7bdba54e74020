// Each case at each effort of the swarm, and by one plain reviewer.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { readChange } from "../../extensions/swarm/review/change.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { piEngine } from "../../lib/work/lanes/pi-engine.ts";
import { LaneRun, type RunOptions } from "../../lib/work/lanes/run.ts";
import type { ModelChoice } from "../../lib/work/models/resolve.ts";
import { digestOfFiles } from "../files.ts";
import { outermost, withHistories } from "../hidden.ts";
import { nameOf } from "../models.ts";
import { type Options, type ReviewArm, SHIPPED } from "../options.ts";
import type { Case, Row, Suite, Trial } from "../suite.ts";
import { type ReviewCase, readCases } from "./cases.ts";
import { BASE, checkOut } from "./checkout.ts";
import { confineTo } from "./confine.ts";
import { matchByMeaning } from "./judge.ts";
import { reviewWithOneLane, reviewWithSwarm } from "./reviewers.ts";
import { findingsOf, scoreOf } from "./rows.ts";
import { BY_CHANCE, byChance, match, RATES } from "./score.ts";

export function reviewSuite({ source, concurrency, arms, out }: Options & { out: string }, judge?: ModelChoice): Suite {
  const cases = readCases(source);
  const folders = withHistories([source, SHIPPED, ...cases.map(({ folder }) => folder)]);
  const secrets = outermost([...folders, ...cases.flatMap(({ repository }) => repository ?? []), out]);
  const caseOf = (it: ReviewCase): Case => ({
    name: it.name,
    digest: digestOfFiles(it.folder),
    steps: Object.fromEntries(arms.map((arm) => [arm, (trial: Trial) => review(it, arm, trial, concurrency, secrets)])),
    judge: judge && { model: nameOf(judge), rescore: (trial, row) => rescore(it, row, trial, judge) },
  });
  const rates = judge ? RATES : { ...RATES, ...BY_CHANCE };
  return {
    cases: cases.map(caseOf),
    notRun: [],
    tables: [{ title: "Reviews", arms, rates, counts: ["found", "missed", "false", "proven"] }],
    // The lanes run side by side, and a review's time is its own.
    width: 1,
  };
}

async function review(it: ReviewCase, arm: ReviewArm, trial: Trial, width: number, secrets: string[]): Promise<Row[]> {
  const { defects, message } = it;
  const cwd = join(trial.scratch, "repo");
  await checkOut(it, cwd);
  const base = message === undefined ? undefined : BASE;
  const change = await readChange(cwd, { action: "review", base }, trial.signal);
  if (change.files.every((file) => file.omitted)) throw new Error("after/ changes no file that a review reads");
  return trial.inSession({ cwd, prepare: (dock) => confineTo(dock, cwd, secrets) }, ({ dock, choice }) => {
    const engine = piEngine(choice);
    return withLanes(dock, trial, { engine, width }, async (lanes) => {
      const startedAt = Date.now();
      const given = { dock, engine, lanes, change, message };
      const findings = await (arm === "plain" ? reviewWithOneLane(given) : reviewWithSwarm(arm, given));
      const score = scoreOf(defects, findings, match(defects, findings));
      score.counts["by chance"] = byChance(defects, findings.length, change.files);
      return [{ arm, ...score, spend: lanes.spend, ms: Date.now() - startedAt }];
    });
  });
}

/** The row keeps the review's spend and time. The judge's are the trial's. */
function rescore({ defects }: ReviewCase, row: Row, trial: Trial, judge: ModelChoice): Promise<Row> {
  const findings = findingsOf(row);
  return trial.inSession({ cwd: trial.scratch }, ({ dock }) =>
    withLanes(dock, trial, { engine: piEngine(judge), width: 1 }, async (lanes) => {
      const pairs = await matchByMeaning(lanes, trial.scratch, defects, findings);
      return { ...row, ...scoreOf(defects, findings, pairs) };
    }),
  );
}

function withLanes<T>(
  dock: Dock,
  { logs, signal }: Trial,
  options: Pick<RunOptions, "engine" | "width">,
  work: (lanes: LaneRun) => Promise<T>,
): Promise<T> {
  mkdirSync(logs, { recursive: true });
  const lanes = new LaneRun(dock, { ...options, source: "eval", title: "review", folder: logs, signal });
  return work(lanes).finally(() => lanes.close());
}
