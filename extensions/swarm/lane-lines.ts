import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import { listSome, oneLine } from "../../lib/base/text.ts";
import type { FixLane } from "../../lib/contracts/review.ts";
import type { WorktreeState } from "../../lib/work/worktrees/records.ts";

/** The lanes that the user named, by slug, branch or title. */
export function lanesNamed(all: WorktreeState[], names: string[]): WorktreeState[] {
  const found = names.map((name) => {
    const state =
      all.find(({ worktree }) => equalsIgnoringCase(worktree.slug, name)) ??
      all.findLast(
        ({ worktree }) => equalsIgnoringCase(worktree.branch, name) || equalsIgnoringCase(worktree.title, name),
      );
    if (state) return state;
    const known =
      all.length > 0
        ? `Lanes: ${listSome(
            all.map(({ worktree }) => worktree.slug),
            32,
          )}`
        : "There are none";
    throw new Error(`No lane is named "${oneLine(name, 60)}", so nothing was done. ${known}.`);
  });
  return [...new Set(found)];
}

export function laneData({ worktree, status, changes }: WorktreeState): FixLane {
  const { slug, title, from, requestedBy } = worktree;
  return { slug, title, status, files: changes.files, from, requestedBy };
}
