// How `pi-drydock-review` gets more of a review than the tool's result holds, and words the advice in its messages.
import type { Dock } from "../../../lib/session/dock.ts";
import type { Change } from "./change.ts";
import type { Report } from "./report.ts";

/** A review that a message advises. With no target it is one of the user's branch. */
export interface AdvisedReview {
  target?: string;
  option?: "--comment" | "--prove";
}

export interface ReviewObserver {
  /** How its user would type that. */
  commandFor?(review: AdvisedReview): string;
  /** Before any of it goes to a model. Throwing ends the review. */
  onChange?(change: Change): Promise<void>;
  /** As it is shown, which a saved copy may not be. */
  onReport?(report: Report): void;
}

export function observerOf(dock: Dock): ReviewObserver {
  return dock.service("swarm-review-observer", () => ({}));
}

export function reviewCommand(dock: Dock, review: AdvisedReview): string {
  const { target = "branch", option } = review;
  return observerOf(dock).commandFor?.(review) ?? ["/swarm review", target, option].filter(Boolean).join(" ");
}

export function needsPull(dock: Dock): Error {
  const example = reviewCommand(dock, { target: "#123", option: "--comment" });
  return new Error(`--comment posts on a pull request, and this is none. Name one: ${example}`);
}
