// Runs the trials that the journal lacks, within the budget.
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { count, messageOf, oneLine, slugify } from "../lib/base/text.ts";
import type { ModelChoice } from "../lib/work/models/resolve.ts";
import { type Spend, tokensOf } from "../lib/work/models/spend.ts";
import { digestOf, scratchRoot } from "./files.ts";
import type { Entry, Journal } from "./journal.ts";
import { type Output, Progress } from "./progress.ts";
import { type EvalSession, openSession } from "./session.ts";
import { type Row, type Suite, type Trial, totalSpend } from "./suite.ts";

/** A wrong key or a provider that is down would otherwise be tried, with retries, on every case. */
const FAILURES_TO_STOP = 5;

export interface PlannedTrial extends Pick<Entry, "key" | "case" | "step" | "repeat"> {
  /** For a judge's trial: its model, and the key of the trial whose rows it is given. */
  judges?: { model: string; key: string };
  run(trial: Trial, rows: Row[]): Promise<Row[]>;
}

/** Why a run ended before all of its trials were done. */
export interface Stop {
  kind: "interrupt" | "budget" | "failures";
  text: string;
}

export interface Setup {
  choice: ModelChoice;
  folder: string;
  budget?: number;
  signal: AbortSignal;
  output: Output;
}

/** Case by case, so that a run which stops early has whole cases to score. */
export function planTrials({ cases }: Suite, repeats: number, code: string): PlannedTrial[] {
  return cases.flatMap(({ name, digest, steps, judge }) =>
    Array.from({ length: repeats }, (_, at) => at + 1).flatMap((repeat) =>
      Object.entries(steps).flatMap(([step, run]): PlannedTrial[] => {
        const own = { key: digestOf(code, name, digest, step, `${repeat}`), case: name, step, repeat, run };
        if (!judge) return [own];
        const { model, rescore } = judge;
        const judging: PlannedTrial = {
          ...own,
          key: digestOf(own.key, model),
          step: `${step}-judge`,
          judges: { model, key: own.key },
          run: (trial, rows) => Promise.all(rows.map((row) => rescore(trial, row))),
        };
        return [own, judging];
      }),
    ),
  );
}

/** Gives the entries of the planned trials, earlier runs' included, and why it stopped early if it did. */
export async function runTrials(
  suite: Suite,
  planned: PlannedTrial[],
  journal: Journal,
  { choice, folder, budget = Infinity, signal: interrupt, output }: Setup,
): Promise<{ entries: Entry[]; stop?: Stop }> {
  const keys = new Set(planned.map(({ key }) => key));
  const entries = (): Entry[] => journal.entries.filter(({ key }) => keys.has(key));
  const done = new Set(entries().flatMap(({ key, rows }) => (rows ? [key] : [])));
  let settled = totalSpend(entries().map(({ spend }) => spend));
  const running = new Set<EvalSession>();
  const spend = (): Spend => totalSpend([settled, ...[...running].map((opened) => opened.spend())]);
  const stopper = new AbortController();
  const signal = AbortSignal.any([interrupt, stopper.signal]);
  let why: Stop = { kind: "interrupt", text: "it was interrupted" };
  const stop = (kind: Stop["kind"], text: string): void => {
    if (!signal.aborted) why = { kind, text };
    stopper.abort();
  };
  const checkBudget = (): void => {
    if (tokensOf(spend()) >= budget) stop("budget", `the budget of ${count(budget, "token")} was spent`);
  };
  let failures = 0;
  // pi's loader hands half-initialised modules to concurrent imports.
  const opening = pLimit(1);

  async function inTrial<T>(logs: string, spends: Spend[], work: (trial: Trial) => Promise<T>): Promise<T> {
    const scratch = mkdtempSync(join(scratchRoot(), "trial-"));
    const inSession: Trial["inSession"] = async (plan, use) => {
      const opened = await opening(() => openSession(choice, plan));
      running.add(opened);
      opened.session.subscribe(({ type }) => void (/^(turn_end|entry_appended)$/.test(type) && checkBudget()));
      try {
        signal.throwIfAborted();
        return await use(opened);
      } finally {
        await opened.close();
        running.delete(opened);
        spends.push(opened.spend());
        settled = totalSpend([settled, opened.spend()]);
        opened.session.dispose();
      }
    };
    try {
      return await work({ scratch, logs, signal, inSession });
    } finally {
      // A folder that the agent made read-only must not cost its result.
      await rm(scratch, { recursive: true, force: true }).catch(() => {});
    }
  }

  async function attempt({ run, judges, ...trial }: PlannedTrial): Promise<void> {
    checkBudget();
    const given = judges ? journal.entries.findLast(({ key }) => key === judges.key)?.rows : [];
    if (signal.aborted || !given) return;
    const name = `${trial.case} (${trial.step}${trial.repeat > 1 ? `, repeat ${trial.repeat}` : ""})`;
    const logs = join(folder, "logs", `${slugify(trial.case)}-${trial.step}-${trial.repeat}-${trial.key.slice(0, 6)}`);
    const spends: Spend[] = [];
    const startedAt = Date.now();
    progress.started(name);
    await rm(logs, { recursive: true, force: true });
    const outcome = await inTrial(logs, spends, (it) => run(it, given)).then(
      (rows): Partial<Entry> => ({ rows }),
      (error): Partial<Entry> => (signal.aborted ? {} : { error: oneLine(messageOf(error), 600) }),
    );
    journal.add({ ...trial, spend: totalSpend(spends), ms: Date.now() - startedAt, ...outcome });
    if (outcome.rows) done.add(trial.key);
    if (outcome.rows || outcome.error) progress.ended(name, outcome.error);
    // Only a trial that used the model shows that the model works again.
    if (outcome.rows && tokensOf(totalSpend(spends)) > 0) failures = 0;
    if (outcome.error && ++failures >= FAILURES_TO_STOP) stop("failures", `${FAILURES_TO_STOP} trials failed in a row`);
  }

  if (suite.check) await inTrial(folder, [], suite.check);
  const progress = new Progress(output, () => ({ done: done.size, total: planned.length, spend: spend() }));
  try {
    const unused = journal.entries.filter(({ key, rows }) => rows && !keys.has(key)).length;
    if (done.size > 0) progress.say(`Resuming: ${done.size} of ${count(planned.length, "trial")} are done.`);
    if (unused > 0)
      progress.say(`Not used: ${count(unused, "saved trial")} of other cases, arms, judges, repeats or package code.`);
    // Untried trials run first, then the failed ones from the oldest failure on, so that cases which always fail hold
    // up no others.
    const failedAt = new Map(entries().flatMap(({ key, error }, at) => (error ? [[key, at + 1] as const] : [])));
    const open = planned.filter(({ key }) => !done.has(key));
    // A judge's trial stays behind the one that it scores.
    const turnOf = ({ key, judges }: PlannedTrial): number =>
      failedAt.get(key) ?? failedAt.get(judges?.key ?? key) ?? 0;
    open.sort((a, b) => turnOf(a) - turnOf(b));
    await pLimit(suite.width).map(open, attempt);
  } finally {
    progress.close();
  }
  return { entries: entries(), stop: signal.aborted && done.size < planned.length ? why : undefined };
}
