import { join } from "node:path";
import { isInside } from "../../base/paths.ts";
import { outsideLane, READ_ONLY_LANE, readsOnlyIn } from "./prompt.ts";
import type { Rule } from "./rule.ts";

/** A worktree's `.git` leads into the main repository. */
const isStray = (root: string, path: string): boolean => !isInside(root, path) || isInside(join(root, ".git"), path);

/** Holds a lane to its folder, or to reading. It is part of the gate, so no choice of features turns it off. */
export const confineLane: Rule = {
  name: "lane",
  judge({ lane, harmless, reads, writes }) {
    const only = lane?.readRoot;
    if (only && reads.some((path) => isStray(only, path))) return { outcome: "block", reason: readsOnlyIn(only) };
    if (!lane || harmless) return undefined;
    const root = lane.writeRoot;
    if (!root) return { outcome: "block", reason: READ_ONLY_LANE };
    return writes.some((path) => isStray(root, path)) ? { outcome: "block", reason: outsideLane(root) } : undefined;
  },
};
