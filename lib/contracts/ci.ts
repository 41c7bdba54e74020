// What other features may expect of the `ci` tool, and how they get the result of a wait.

export type CiInput = {
  action: "status" | "logs" | "wait" | "rerun";
  runId?: number;
};

export type CiState = "passed" | "failed" | "pending" | "never_started" | "not_pushed";

export interface CiCheck {
  name: string;
  /** `never_started`: it was skipped, or needs approval. */
  state: Exclude<CiState, "not_pushed">;
  /** GitHub's own word, such as `cancelled` or `queued`. */
  detail: string;
  url: string;
}

export interface CiRun extends CiCheck {
  id: number;
  commit: string;
}

export interface CiFailure {
  runId: number;
  jobId: number;
  job: string;
  step?: string;
  annotations: string[];
  /** The lines around the error. Outside text. */
  excerpt: string;
  logPath?: string;
  /** Why the log or the annotations are missing. */
  notes: string[];
}

export interface CiReport {
  /** Only a wait can end as `unknown`: it was stopped, or GitHub did not answer. */
  state: CiState | "unknown";
  /** One line that says why. */
  summary: string;
  /** The commit that the runs and checks are for. */
  commit?: string;
  branch?: string;
  /** The runs of `commit` come first. */
  runs: CiRun[];
  checks: CiCheck[];
  failures: CiFailure[];
  /** What could not be read, and other caveats. */
  notes: string[];
  /** The wait that the `wait` action started. Give it to `CiWaits.takeResult`. */
  waitId?: string;
}

export interface CiAnswer {
  /** The report as a model reads it. */
  text: string;
  report: CiReport;
}

/** It is provided once the first wait has started. */
export interface CiWaits {
  /** The result goes to the caller, and the model is not woken. `signal` stops the wait. */
  takeResult(waitId: string, signal: AbortSignal): Promise<CiAnswer | undefined>;
}
