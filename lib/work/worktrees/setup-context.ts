/** A new worktree that is being made ready, and who is told how that goes. */
export interface SetupContext {
  /** The user's checkout. */
  repo: string;
  /** The worktree's root. */
  path: string;
  label: string;
  signal: AbortSignal;
  /** Reports progress, which resets the stall timer. `doing` is shown in the widget. */
  progress(doing?: string): void;
  log(text: string): void;
}
