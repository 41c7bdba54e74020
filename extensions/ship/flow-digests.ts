// What the saved flows hold, to tell later whether one has changed.
import { readFileSync } from "node:fs";
import { tryLstat } from "../../lib/base/paths.ts";
import { flowNames, flowPath } from "../../lib/domain/flows.ts";
import { digest } from "./saved.ts";

const MAX_BYTES = 1 << 20;

/** It is empty for a file that the probe will refuse. */
export function flowDigest(root: string, name: string): string {
  try {
    const stats = tryLstat(flowPath(root, name));
    return stats?.isFile() && stats.size < MAX_BYTES ? digest(readFileSync(flowPath(root, name), "utf8")) : "";
  } catch {
    return "";
  }
}

/** By name. */
export function flowDigests(root: string): Record<string, string> {
  return Object.fromEntries(flowNames(root).map((name) => [name, flowDigest(root, name)]));
}
