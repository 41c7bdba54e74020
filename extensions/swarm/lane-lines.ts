import { sameWord } from "../../lib/base/schema.ts";
import { oneLine, some } from "../../lib/base/text.ts";
import type { WorktreeState } from "../../lib/work/worktrees/records.ts";
import type { Outcome } from "./schema.ts";

/** The lanes that the user named, by slug, branch or title. */
export function lanesNamed(all: WorktreeState[], names: string[]): WorktreeState[] {
  const found = names.map((name) => {
    const state =
      all.find(({ worktree }) => sameWord(worktree.slug, name)) ??
      all.findLast(({ worktree }) => sameWord(worktree.branch, name) || sameWord(worktree.title, name));
    if (state) return state;
    const known =
      all.length > 0
        ? `Lanes: ${some(
            all.map(({ worktree }) => worktree.slug),
            32,
          )}`
        : "There are none";
    throw new Error(`No lane is named "${oneLine(name, 60)}", so nothing was done. ${known}.`);
  });
  return [...new Set(found)];
}

export function laneData({ worktree, status, changes }: WorktreeState): NonNullable<Outcome["lanes"]>[number] {
  return { slug: worktree.slug, status, files: changes.files };
}
