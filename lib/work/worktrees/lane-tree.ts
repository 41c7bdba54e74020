import { existsSync } from "node:fs";
import { join } from "node:path";
import { boundedSnapshot, type Snapshot } from "../git/snapshot.ts";

interface Lane {
  path: string;
  dependencies?: string[];
  keepsModes?: boolean;
}

/**
 * A worktree's present files, without the dependencies that we copied in, even if git no longer ignores them. The
 * repository's settings may describe another file system, so what this one really does with modes and case counts.
 */
export function laneSnapshot(
  { path, dependencies, keepsModes }: Lane,
  { withoutSecrets = false } = {},
): Promise<Snapshot> {
  const settings = [`core.ignoreCase=${existsSync(join(path, ".GIT"))}`, ...(keepsModes ? ["core.fileMode=true"] : [])];
  return boundedSnapshot(path, { without: dependencies, settings, withoutSecrets });
}
