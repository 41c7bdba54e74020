// All that /ship knows of one piece of work. It is plain JSON, and is saved after every step that must not be repeated.
import type { ReviewFinding } from "../../lib/contracts/review.ts";
import type { Ticket } from "../../lib/contracts/ticket.ts";
import type { Rating } from "../../lib/domain/criteria/verify.ts";
import type { Agreed } from "../../lib/work/secrets/in-commits.ts";
import type { Published } from "./published.ts";
import type { Terms } from "./terms.ts";
import type { Watch } from "./watch/state.ts";

export const STAGES = [
  "card",
  "branch",
  "build",
  "look",
  "review",
  "merge",
  "test",
  "verify",
  "commit",
  "push",
  "pr",
  "threads",
  "ci",
  "mergeable",
  "comment",
  "watch",
] as const;
export type StageName = (typeof STAGES)[number];

/** How a stage ended. `open` is what it could not settle, which the pull request lists. */
export interface Outcome {
  text: string;
  /** For the user alone: it may name things of this machine, so the pull request leaves it out. */
  note?: string;
  skipped?: true;
  open?: string[];
  /** What only a person can give. It does not keep the work from being shipped. */
  awaits?: string[];
}

/** A stage ends, sends the journey back, or throws why the journey stops here. */
export type Result = Outcome | { back: StageName };

// These two are stored. Their keys are spelt out, so that a change of a contract cannot silently change the format.
export type Finding = Pick<ReviewFinding, "file" | "line" | "severity" | "title" | "scenario" | "verdict"> &
  Partial<Pick<ReviewFinding, "number" | "proven">>;
export type SavedCard = Pick<Ticket, "key" | "url" | "summary" | "status" | "description" | "criteria" | "restricted">;

export interface SavedLane {
  slug: string;
  title: string;
  /** The file whose findings it has fixed. */
  file?: string;
}

export interface Review {
  /** How many reviews have ended. */
  rounds: number;
  /** How many of them came before the last repair, and so no longer count towards the limit. */
  earlier?: number;
  /** The files as the last review saw them. */
  tree?: string;
  /** The last review, which holds the proofs of `pending`. */
  runId?: string;
  /** Confirmed by the last review, and not yet fixed or given up. */
  pending: Finding[];
  /** The lanes that have fixed `pending`, and wait to be merged. */
  lanes?: SavedLane[];
  fixed: Finding[];
  open: string[];
}

export interface Journey extends Terms, Published {
  id: string;
  root: string;
  /** The stage that runs next. None when the journey is over. */
  stage?: StageName;
  /** Why it stopped. This is missing if pi was killed. */
  stopped?: string;
  /** The card's key or URL, as typed. */
  key?: string;
  description?: string;
  card?: SavedCard;
  branch?: string;
  /** The default branch as git names it here, such as `origin/main`. */
  base?: string;
  goalId?: string;
  /** The tests that the model removed or skipped, its changes to the check, and the steps that it left open. */
  concerns?: string[];
  /** The pages that the model looked at. */
  routes?: string[];
  /** The saved flows that passed last. One is `edited` if its file has changed since `look` first read it. */
  flows?: { name: string; edited: boolean; digest?: string }[];
  /** The files on which they passed. */
  flowsTree?: string;
  review?: Review;
  /** The trees that passed the tests, and that `ratings` are about. */
  tested?: string;
  verified?: string;
  /** When the checks last began. A file that is newer is their own output. */
  checkedFrom?: number;
  /** The files that differ between the last review and `tested`. */
  unreviewed?: string[];
  ratings?: Rating[];
  /** The files and folders that were untracked at the time `at`, before the work began, and that stay out. */
  untracked?: { paths: string[]; at: number };
  /** The user's answer for each secret or junk path: whether it may be committed. A secret needs `agreed` too. */
  strays?: Record<string, boolean>;
  agreed?: Agreed;
  /** What the tests ran with, and the last commit left out. */
  leftOut?: string[];
  /** The user has agreed to pushing this branch and opening its pull request. */
  approved?: boolean;
  /** The digest of the pull request's text as it was then. */
  approvedText?: string;
  watch?: Watch;
  /** How often each stage has had the model mend what it found. */
  repairs: Partial<Record<StageName, number>>;
  /** How many of those repairs were made before a resume, and so no longer count towards the stage's limit. */
  forgiven?: Partial<Record<StageName, number>>;
  outcomes: Partial<Record<StageName, Outcome>>;
  /** What the journey had spent when it was saved. Its time does not count while it is stopped. */
  spent: { tokens: number; cost: number; activeMs?: number };
}

/** A copy to work on. An older journey has no `file` on its lanes, and names that file only in the lane's title. */
export function workingCopy(saved: Journey): Journey {
  const journey = structuredClone(saved);
  const files = journey.review?.pending.map(({ file }) => file);
  for (const lane of journey.review?.lanes ?? [])
    lane.file ??= files?.find((file) => lane.title === `ship fix ${file.slice(-150)}`);
  return journey;
}

/** The stages that this journey goes through. */
export function stagesOf({ watch }: Journey): StageName[] {
  return STAGES.filter((stage) => (stage === "watch" ? watch?.on : stage !== "pr" || !watch?.adopted));
}

export function stageAfter(journey: Journey, stage: StageName): StageName | undefined {
  return stagesOf(journey).find((it) => STAGES.indexOf(it) > STAGES.indexOf(stage));
}

export function skipped(text: string, note?: string): Outcome {
  return { text, note, skipped: true };
}

/** With neither a card nor a description, the work is what the branch holds already. */
export function isNewWork({ key, description }: Journey): boolean {
  return Boolean(key || description);
}

export function openItems({ outcomes }: Journey): string[] {
  return STAGES.flatMap((stage) => outcomes[stage]?.open ?? []);
}
