// What a review was asked to read, when that is not the user's own files. It is saved in report.json.
import type { PullAddress } from "../../../../lib/domain/github/pull-lookup.ts";

export interface Target {
  kind: "pull" | "range" | "commit" | "branch";
  /** As the user gave it. */
  name: string;
  /** The commit that the change starts from. */
  base: string;
  /** The commit whose files are reviewed. */
  head: string;
  /** The commit whose rules and settings count: the base branch's tip, since the author chooses the fork point. */
  rulesFrom: string;
  /** Equal for reviews of the same work, however it is spelt and after a new push. */
  key?: string;
  pull?: PullAddress;
}

export interface Resolved {
  target: Target;
  /** What is compared, in words. */
  description: string;
}

export function span(base: string, head: string): string {
  return `${base.slice(0, 8)}..${head.slice(0, 8)}`;
}
