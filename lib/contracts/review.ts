// What other features may expect of the `swarm` tool: a review, and the lanes that fix what it finds.

export type ReviewAngle =
  | "correctness"
  | "removed-behavior"
  | "cross-file"
  | "conventions"
  | "efficiency"
  | "reuse"
  | "simplification"
  | "altitude";

export type SwarmInput = {
  action: "review" | "prove" | "fix" | "diff" | "merge" | "status" | "kill" | "clean";
  /** `#123` or a pull request's URL, a range, a commit or a branch. */
  target?: string;
  /** Posts the review on the pull request. */
  comment?: boolean;
  scope?: "uncommitted" | "branch";
  base?: string;
  repos?: string[];
  notes?: string;
  angles?: ReviewAngle[];
  effort?: "quick" | "normal" | "deep";
  prove?: boolean;
  fresh?: boolean;
  budget?: number;
  model?: string;
  findings?: number[];
  items?: { title: string; task: string; findings?: number[] }[];
  /** For fix: the call returns at once, and the result goes to the model. */
  background?: boolean;
  lanes?: string[];
  force?: boolean;
  /** For code only: a git tree of the files as they were. The review covers what has changed since. */
  since?: string;
  /** For code only: the run whose findings are meant. Default: the last review. */
  review?: string;
  /**
   * For code only: the feature that asks. A fix's lanes keep this name, so that it can find them again. A review takes
   * the task from `notes` alone, and looks up no card by the branch's name.
   */
  requestedBy?: string;
};

export type ReviewFinding = {
  /** Its number within its review. */
  number: number;
  file: string;
  line: number;
  severity: string;
  title: string;
  scenario: string;
  verdict: "CONFIRMED" | "PLAUSIBLE" | "UNVERIFIED";
  proven: boolean;
  status?: string;
};

export type FixLane = {
  slug: string;
  title: string;
  /** After `merge`, how the merge went. Otherwise `running`, or how the lane ended. */
  status: string;
  files: string[];
  /** The user's branch when the lane started. */
  from?: string;
  requestedBy?: string;
  /** Missing if none of its findings had a proof that could be run. */
  proofsPass?: boolean;
};

/** Each action fills only its own fields. */
export type SwarmOutput = {
  text: string;
  runId?: string;
  complete?: boolean;
  findings?: ReviewFinding[];
  lanes?: FixLane[];
};
