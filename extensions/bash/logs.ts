import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { dataPath } from "../../lib/host/data-path.ts";

const KEEP_MS = 7 * 24 * 3600_000;
const KEEP_BYTES = 2 * 2 ** 30;
/** A log written this recently may be of a running job, or one that a model is about to read. */
const IN_USE_MS = 3600_000;

/** It has stderr too, which a command writes to its stdout. */
export function logPath(id: string): string {
  return dataPath("job-logs", `${id}.stdout.log`);
}

/** Removes logs older than a week, and the oldest beyond 2 GB in all. */
export async function expireLogs(): Promise<void> {
  const folder = dataPath("job-logs");
  const paths = (await readdir(folder)).filter((name) => /^job-.*\.log$/.test(name)).map((name) => join(folder, name));
  const logs = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
  let total = 0;
  for (const { path, stats } of logs.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    total += stats.size;
    if (Date.now() - stats.mtimeMs > (total > KEEP_BYTES ? IN_USE_MS : KEEP_MS)) await rm(path, { force: true });
  }
}
