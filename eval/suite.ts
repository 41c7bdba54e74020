// What the three evaluations have in common.
import { noSpend, type Spend } from "../lib/work/models/spend.ts";
import type { EvalSession, SessionPlan } from "./session.ts";

export type Counts = Record<string, number>;

/** How one arm did on one case. Counts add up over cases; rates are taken from the sums. */
export interface Row {
  arm: string;
  counts: Counts;
  spend: Spend;
  ms: number;
  /** What went wrong for the score, in a line. */
  note?: string;
  /** For report.json. */
  detail?: unknown;
}

/** One run of one step of a case: the unit that is saved and resumed. */
export interface Trial {
  /** An empty folder, removed afterwards. */
  scratch: string;
  /** Where logs may be kept. It does not exist yet. */
  logs: string;
  signal: AbortSignal;
  /** Runs `work` in a pi session whose spend counts towards the budget. */
  inSession<T>(plan: SessionPlan, work: (opened: EvalSession) => Promise<T>): Promise<T>;
}

export interface Case {
  name: string;
  /** Changes with its content. */
  digest: string;
  /** A step throws when it has no result that may be scored. */
  steps: Record<string, (trial: Trial) => Promise<Row[]>>;
  /** Scores each step's rows again, in a trial of its own. Another judge, or one that fails, then repeats no step. */
  judge?: { model: string; rescore(trial: Trial, row: Row): Promise<Row> };
}

export interface Table {
  title: string;
  arms: string[];
  /** Shares from 0 to 1, or NaN where there is nothing to divide by. */
  rates: Record<string, (sum: (count: string) => number) => number>;
  counts: string[];
}

export interface Suite {
  cases: Case[];
  notRun: { name: string; why: string }[];
  tables: Table[];
  /** Trials at once. */
  width: number;
  /** Throws if the suite cannot run on this machine. */
  check?(trial: Trial): Promise<void>;
}

export function totalSpend(spends: Spend[]): Spend {
  const total = noSpend();
  for (const spend of spends) for (const key of Object.keys(total) as (keyof Spend)[]) total[key] += spend[key];
  return total;
}
