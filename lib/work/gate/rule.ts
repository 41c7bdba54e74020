// What a feature gives the gate, and what it gets back.
import type { DialogUI } from "../../ui/question.ts";
import type { Facts } from "./call.ts";

export interface Rule {
  name: string;
  /** A quick look, so that a call which no rule cares for loads nothing. Default: every call. */
  wants?(facts: Facts): boolean;
  /** It may ask a model, so it is asked only when no other rule has blocked the call. */
  slow?: boolean;
  /** It also judges a pi lane's finished diff (`Call.again`), which holds what the lane's commands wrote. */
  rechecks?: boolean;
  /** No verdict lets the call run. A rule that throws blocks it. */
  judge(facts: Facts, signal?: AbortSignal): Verdict | undefined | Promise<Verdict | undefined>;
  /** Gives the test for files whose text may not go to a model, or nothing while the rule withholds none. */
  withholds?(): Withholds | undefined | Promise<Withholds | undefined>;
}

/** Takes an absolute path, which need not exist. Gives the reason, in a few words, if its text is withheld. */
export type Withholds = (path: string) => string | undefined;

export type Verdict = (Run | Block | Ask) & {
  /** Whether what the rule judged has changed since. A call that was allowed meanwhile is then judged again. */
  changedMeanwhile?(): boolean;
  /** Hears how the gate decided. For a call that will run it may set terms. */
  decided?(decision: Decision): Terms | undefined | Promise<Terms | undefined>;
};

interface Run {
  outcome: "run";
}

interface Block extends Pick<Refusal, "reason" | "terminate"> {
  outcome: "block";
}

export interface Ask {
  outcome: "ask";
  /** For the user in the dialog, and for the model when nobody can be asked. */
  reason: string;
  /** The name of the rule that asks. The gate sets it. */
  rule?: string;
  /** One short line in place of "Allow TOOL?". */
  heading?: string;
  /** Choices in place of the usual allow, reject and reject with a note. */
  instead?: Choice[];
  /** Further choices, after the first. */
  also?: Choice[];
  /** A yes may lose something for good. The terminal highlights the refusal. */
  risky?: boolean;
  /** In place of `reason`: why it asks, a text below the call, and a note that stays in sight. */
  shows?: { why?: string; text?: string; note?: string };
  /** The file before and after, if the rule has worked that out. */
  change?: { before: string; after: string };
  /** Whether what the user was shown no longer holds. Their yes then has the call judged again. */
  isStale?(): boolean | Promise<boolean>;
}

export interface Choice {
  label: string;
  /** For an editor's buttons. `remember` allows later calls too. */
  effect: "allow" | "remember" | "reject";
  /** It has the user type, which not every editor can. */
  typed?: boolean;
  /** May open further dialogs. No answer goes back to the choices. */
  pick(ui: DialogUI, signal: AbortSignal): Answer | undefined | Promise<Answer | undefined>;
}

export type Refusal = {
  allowed: false;
  /** For the model. */
  reason: string;
  /** Asks pi to end the run, which it does if every call of the message says so. */
  terminate?: boolean;
} & (
  | { kind: "blocked" }
  /** By the user, who may have written why. */
  | { kind: "rejected"; note?: string }
  /** Rules had these questions, and there is no UI. */
  | { kind: "unattended"; questions: string[] }
  /** While its question was open. */
  | { kind: "cancelled" }
);

export type Answer = { allowed: true } | Refusal;

/** `nobody`: a rule asked, and there was no UI or the call was cancelled first. */
export type Decision = Answer & { by: "rules" | "user" | "nobody" };

export interface Outcome {
  text: string;
  isError: boolean;
}

/** Conditions on a call that runs. */
export interface Terms {
  /** For its command, background time included. `why` names the setting. */
  limit?: { seconds: number; bytes: number; why: string };
  /** Added to its command's environment. */
  env?: Record<string, string>;
  /** Rewrites each text of the call's result before the model sees it. */
  redact?(text: string): string;
  /**
   * Gives a note to add to the result. A command that goes to the background has two results, so it is called when
   * the call returns and again when the job ends.
   */
  after?(outcome: Outcome): string | undefined | Promise<string | undefined>;
}
