// What the user asked for and agreed to at the start of a journey. It is stored with the journey.

/** Digests of what the first dialog showed, for all that can change during a journey. */
export interface Consent {
  check: string;
  dev: string;
  /** By name. */
  flows?: Record<string, string>;
  /** The remotes' addresses, the one that is pushed to, and the branch. */
  destination: string;
}

export interface Terms {
  /** The one command line that runs all of the project's checks. */
  check?: string;
  /**
   * Set when the ticket is a GitHub issue, which is always one of the repository that gets the pull request. The
   * journey's `card` then holds it under the key `#123`, and Jira is not to be asked about that card.
   */
  issue?: { number: number };
  /** The tokens that the whole journey may spend. */
  budget?: number;
  /** The same in US dollars, and how long it may run. */
  costBudget?: number;
  timeLimitMs?: number;
  /** Set by `--plan`. It has steps once the model has proposed them. */
  plan?: { steps?: string[]; approved?: true };
  /** The user's yes in the first dialog. `--yes` leaves none, since it holds for one run. */
  consent?: Consent;
  /** The digest of the lines with a masked secret that the pull request's text last had, and whether they may go out. */
  masked?: { digest: string; agreed: boolean };
}
