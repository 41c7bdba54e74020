// From trials to figures.
import { type Spend, tokensOf } from "../lib/work/models/spend.ts";
import type { Entry } from "./journal.ts";
import { type Row, type Suite, type Table, totalSpend } from "./suite.ts";
import type { PlannedTrial, Stop } from "./trials.ts";

/** Over the repeats in which it is defined. `sd` is the sample standard deviation, and needs two. */
export interface Figure {
  mean: number | null;
  sd: number | null;
  repeats: (number | null)[];
}

export interface Arm {
  arm: string;
  rates: Record<string, Figure>;
  counts: Record<string, Figure>;
  tokens: Figure;
  cost: Figure;
  seconds: Figure;
}

interface About {
  suite: string;
  source: string;
  model: string;
  pi: string;
  code: string;
  repeats: number;
  stopped?: string;
  stoppedBy?: Stop["kind"];
}

type Result = Row & Pick<Entry, "case" | "repeat">;

/** This is report.json. */
export interface Report extends About {
  version: 1;
  complete: boolean;
  cases: number;
  scored: number;
  /** All that was paid for, with trials that failed or were stopped. Seconds are summed over trials. */
  total: Spend & { tokens: number; seconds: number };
  /** The model that matched findings to defects, and its share of `total`. */
  judge?: Spend & { model: string; tokens: number };
  tables: { title: string; arms: Arm[] }[];
  errors: Pick<Entry, "case" | "step" | "repeat" | "error">[];
  notRun: Suite["notRun"];
  results: Result[];
}

export function summarize(about: About, suite: Suite, planned: PlannedTrial[], entries: Entry[]): Report {
  const latest = new Map(entries.map((entry) => [entry.key, entry]));
  // Arms and repeats can be compared only on the same cases.
  const partial = new Set(planned.filter(({ key }) => !latest.get(key)?.rows).map((trial) => trial.case));
  const ended = planned.flatMap(({ key }) => latest.get(key) ?? []);
  const judging = new Map(planned.flatMap(({ key, judges }) => (judges ? [[key, judges] as const] : [])));
  const rescored = new Set([...judging.values()].map(({ key }) => key));
  const results = ended
    .filter((entry) => !partial.has(entry.case) && !rescored.has(entry.key))
    .flatMap(({ case: name, repeat, rows = [] }) => rows.map((row) => ({ case: name, repeat, ...row })));
  const spend = totalSpend(entries.map((entry) => entry.spend));
  const [judge] = judging.values();
  const judgeSpend = totalSpend(entries.flatMap((entry) => (judging.has(entry.key) ? entry.spend : [])));
  const scored = suite.cases.length - partial.size;
  return {
    version: 1,
    ...about,
    complete: partial.size === 0 && scored > 0,
    cases: suite.cases.length,
    scored,
    total: { ...spend, tokens: tokensOf(spend), seconds: sum(entries.map(({ ms }) => ms)) / 1000 },
    judge: judge && { model: judge.model, ...judgeSpend, tokens: tokensOf(judgeSpend) },
    tables: (scored > 0 ? suite.tables : []).map((table) => ({
      title: table.title,
      arms: table.arms.map((arm) => armOf(table, arm, results)),
    })),
    errors: ended.flatMap(({ case: name, step, repeat, error }) =>
      error ? [{ case: name, step, repeat, error }] : [],
    ),
    notRun: suite.notRun,
    results,
  };
}

function armOf({ rates, counts }: Table, arm: string, results: Result[]): Arm {
  const own = results.filter((result) => result.arm === arm);
  const repeats = [...Map.groupBy(own, ({ repeat }) => repeat).values()];
  const total = (of: (row: Row) => number): Figure => figureOf(repeats.map((rows) => sum(rows.map(of))));
  const rated = (rate: Table["rates"][string]): Figure =>
    figureOf(repeats.map((rows) => rate((name) => sum(rows.map((row) => row.counts[name] ?? 0)))));
  return {
    arm,
    rates: Object.fromEntries(Object.entries(rates).map(([name, rate]) => [name, rated(rate)])),
    counts: Object.fromEntries(counts.map((name) => [name, total((row) => row.counts[name] ?? 0)])),
    tokens: total(({ spend }) => tokensOf(spend)),
    cost: total(({ spend }) => spend.cost),
    seconds: total(({ ms }) => ms / 1000),
  };
}

function figureOf(values: number[]): Figure {
  const known = values.filter(Number.isFinite);
  const mean = sum(known) / known.length;
  const variance = sum(known.map((value) => (value - mean) ** 2)) / (known.length - 1);
  return {
    mean: known.length > 0 ? mean : null,
    sd: known.length > 1 ? Math.sqrt(variance) : null,
    repeats: values.map((value) => (Number.isFinite(value) ? value : null)),
  };
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
