import type { Spend } from "../models/spend.ts";

export interface Item {
  /** A run groups lanes. A wait is for something outside, such as CI. A server is listed, but nothing waits for it. */
  kind: "run" | "lane" | "job" | "wait" | "server";
  /** What the model and the user call it, such as `job-3`. */
  id?: string;
  /** What ties it to its record among the finished. `keyOf` sets it. */
  key?: string;
  /** The feature that started it. */
  source: string;
  title: string;
  /** What it is doing now. Outside text: the view cleans it. */
  detail: string;
  /** For a run: a second line in the widget. */
  note?: string;
  /** For a run: what its lanes have spent so far. */
  spend?: Spend;
  startedAt: number;
  /** Rows of its Info tab in `/ps`. */
  info?: Record<string, string>;
  /** Its log files, by the name of their tab in `/ps`. */
  logs?: Record<string, string>;
  /** For a server: its worktree, and whether that is of another project than the conversation's. */
  project?: { folder: string; isAnother: boolean };
  /** Its owner sets this before it takes the item off the list. A run that has none was only a line of progress. */
  ending?: Ending;
  endedAt?: number;
  stalled?: boolean;
  parent?: Item;
  /** pi passes Esc only to a running turn, so work that a command started asks for it here. */
  stopOnEscape?: boolean;
  /** A run that outlives its call. Like a job it has an id, and its result wakes the model. */
  background?: boolean;
  /** A job that watches or serves, and so is not expected to end. */
  endless?: boolean;
  /** For a lane: gives it a message of the user's, or throws why not. A lane that can take none has the reason here. */
  send?: ((text: string) => void) | string;
  /** `why` is for the model. Without it, the user asked. */
  stop(why?: string): void;
}

export interface Ending {
  /** Such as `exited with code 1`. */
  how: string;
  outcome: "done" | "failed" | "stopped";
}

export interface Result {
  /** The custom message type, which picks the renderer. */
  type: string;
  text: string;
  details?: unknown;
}
