// What the user asked for and agreed to at the start of a journey. It is stored with the journey.

export interface Terms {
  /** The one command line that runs all of the project's checks. */
  check?: string;
  /**
   * Set when the ticket is a GitHub issue, which is always one of the repository that gets the pull request. The
   * journey's `card` then holds it under the key `#123`, and Jira is not to be asked about that card.
   */
  issue?: { number: number };
}
