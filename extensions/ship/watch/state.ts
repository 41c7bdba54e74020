// What a journey knows of its base, its reviewers and its end. It is stored with the journey.

export interface Reply {
  /** The id of the comment or review that it answers. */
  key: string;
  /** The thread's id. None for a review's own text. */
  thread?: string;
  /** Who asked, where, and the link. */
  label: string;
  text: string;
  /** It says that the code was changed. */
  fixed: boolean;
}

export interface Watch {
  /** `/ship watch` was typed, so the journey lasts until the pull request is merged or closed. */
  on?: boolean;
  /** The journey did not open the pull request, and leaves its text alone. */
  adopted?: boolean;
  /** `due`: the base must be merged now. `deferred`: uncommitted work was in its way. */
  base?: "due" | "deferred";
  /** The merge under way. `reviewed` is the last review's tree with the base in it, `files` conflicted, and `marked` had markers. */
  merging?: { tip: string; reviewed?: string; files?: string[]; marked?: string[] };
  /** What the last merge did. */
  merged?: string;
  /** How often GitHub has demanded the base since `/ship` or `/ship watch` was typed. */
  demands?: number;
  /** The round of comments under way: the commit and the files before it. It has `replies` once the model has answered. */
  round?: { commit: string; tree: string; replies?: Reply[] };
  /** The keys that we have answered. They are not answered again, even if the reply is deleted. */
  replied?: string[];
  /** Why a comment is the user's to answer, by its key. */
  handed?: Record<string, string>;
  ci?: { state: string; waitsForReady: boolean };
  /** The digest of the pull request as it was last judged. */
  seen?: string;
  draft?: boolean;
  /** What the user chose in the last dialog. No step is offered twice. `moved` says what became of the move. */
  finish?: { ready?: boolean; link?: boolean; move?: boolean; isReady?: boolean; moved?: string; note?: string };
  ended?: "merged" | "closed";
}

interface Saving {
  journey: { watch?: Watch };
  save(changes: { watch: Watch }): Promise<void>;
}

export function saveWatch(run: Saving, changes: Watch): Promise<void> {
  return run.save({ watch: { ...run.journey.watch, ...changes } });
}
