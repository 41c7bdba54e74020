import { join } from "node:path";
import { isInside } from "../../base/paths.ts";
import { outsideLane, READ_ONLY_LANE } from "./prompt.ts";
import type { Rule } from "./rule.ts";

/** Holds a lane to its folder, or to reading. It is part of the gate, so no choice of features turns it off. */
export const confineLane: Rule = {
  name: "lane",
  judge({ lane, harmless, writes }) {
    if (!lane || harmless) return undefined;
    const root = lane.writeRoot;
    if (!root) return { outcome: "block", reason: READ_ONLY_LANE };
    // A worktree's `.git` is a file that leads into the main repository.
    const stray = writes.some((path) => !isInside(root, path) || isInside(join(root, ".git"), path));
    return stray ? { outcome: "block", reason: outsideLane(root) } : undefined;
  },
};
