// How `pi-drydock-review` gets more of a review than the tool's result holds.
import type { Dock } from "../../../lib/session/dock.ts";
import type { Change } from "./change.ts";
import type { Report } from "./report.ts";

export interface ReviewObserver {
  /** Before any of it goes to a model. Throwing ends the review. */
  onChange?(change: Change): Promise<void>;
  /** As it is shown, which a saved copy may not be. */
  onReport?(report: Report): void;
}

export function observerOf(dock: Dock): ReviewObserver {
  return dock.service("swarm-review-observer", () => ({}));
}
