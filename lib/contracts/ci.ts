// What other features may expect of the `ci` tool, and how they get the result of a wait.

export type CiInput = {
  action: "status" | "logs" | "wait" | "rerun";
  runId?: number;
};

export type CiState = "passed" | "failed" | "pending" | "never_started" | "not_pushed";

/** Why CI is not green. Only `failed` is a reason to change code. */
export type CiCause =
  | "failed"
  /** Every failure is on the base too. This and `flaky` are known only to `logs` and `wait`. */
  | "fails_on_base"
  /** Every failure looks flaky, apart from any that are on the base too. */
  | "flaky"
  | "pending"
  | "needs_person"
  /** Checks will not run while the pull request is a draft. */
  | "draft"
  | "required_missing"
  | "skipped"
  /** There are workflows, and none has run on the branch's code. */
  | "no_run"
  | "no_ci"
  | "not_pushed"
  /** The token may not read the checks or the statuses. */
  | "unreadable"
  /** The wait was stopped, or GitHub did not answer. */
  | "no_verdict";

export interface CiCheck {
  name: string;
  /** `never_started`: it was skipped, or needs a person. */
  state: Exclude<CiState, "not_pushed">;
  /** GitHub's own word, such as `cancelled` or `queued`. */
  detail: string;
  url: string;
  /** For another service's failed check, as in `CiFailure`. */
  failsOnBase?: boolean;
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
  /** It failed at the same step in the base's last run. Missing where the base has no result for it. */
  failsOnBase?: boolean;
  /** On its first attempt it met a fault of the runner or the network, or it passed in another run of the commit. */
  looksFlaky: boolean;
  /** Why the log or the annotations are missing. */
  notes: string[];
}

export interface CiReport {
  state: CiState | "unknown";
  /** Missing exactly when it has passed. */
  cause?: CiCause;
  /** One line that says why. */
  summary: string;
  /** The commit that the runs and checks are for. */
  commit?: string;
  branch?: string;
  /** The runs of `commit` come first. */
  runs: CiRun[];
  checks: CiCheck[];
  /** The required checks that have not reported. */
  missing: string[];
  /** Some checks wait for the draft to be marked ready, whatever the others say. */
  waitsForReady: boolean;
  /** The runs that wait for an approval, and the checks that ask for an action. */
  needsPerson: CiCheck[];
  /** Every failed job. Those past the twelfth have no excerpt. */
  failures: CiFailure[];
  /** What could not be read, and other caveats. */
  notes: string[];
  /** The wait that the `wait` action started, unless it answered at once. Give it to `CiWaits.takeResult`. */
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
