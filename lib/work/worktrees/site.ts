/** A new worktree that is being made ready, and who is told how that goes. */
export interface Site {
  /** The user's checkout. */
  repo: string;
  /** The worktree's root. */
  path: string;
  label: string;
  signal: AbortSignal;
  /** A sign of life; `doing` is for the widget. */
  progress(doing?: string): void;
  log(text: string): void;
}
