// What the `ci` tool answers, for code that drives it through `callTool`. An ended wait has the same as its `details`.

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
  /** `unknown` only ends a wait: one that was stopped, or that GitHub did not answer. */
  state: CiState | "unknown";
  /** One line that says why. */
  summary: string;
  /** The commit that the runs and checks are for. */
  commit?: string;
  branch?: string;
  /** Those of `commit` first. */
  runs: CiRun[];
  checks: CiCheck[];
  failures: CiFailure[];
  /** What could not be read, and other caveats. */
  notes: string[];
  /** The activity that `wait` started: give it to `activityOf(dock).ended`. */
  waitId?: string;
}
