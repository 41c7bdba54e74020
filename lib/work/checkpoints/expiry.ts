// Keeps the store within its age and size. The contents that were used longest ago go first.
import { lstat, readdir, rm } from "node:fs/promises";
import type { Dock } from "../../session/dock.ts";
import { storePath } from "./contents.ts";

const DAY_MS = 86_400_000;
const SWEEP_EVERY_MS = 600_000;
/** Younger contents stay whatever the size: a call of some pi may be under way with them. */
const SAFE_MS = 3_600_000;

export async function sweep(
  { days, megabytes }: { days: number; megabytes: number },
  stop?: AbortSignal,
): Promise<void> {
  const files: { path: string; age: number; size: number }[] = [];
  const folder = storePath("contents");
  for (const name of await readdir(folder).catch(() => [])) {
    if (stop?.aborted) return;
    // Another pi may be sweeping too.
    const stats = await lstat(`${folder}/${name}`).catch(() => undefined);
    if (stats) files.push({ path: `${folder}/${name}`, age: Date.now() - stats.mtimeMs, size: stats.blocks * 512 });
  }
  let room = megabytes * 2 ** 20;
  for (const { path, age, size } of files.sort((a, b) => a.age - b.age)) {
    room -= size;
    if (stop?.aborted) return;
    if (age > days * DAY_MS || (room < 0 && age > SAFE_MS)) await rm(path, { force: true });
  }
}

/** Sweeps in the background, at a conversation's first change and every ten minutes of changes after it. */
export function sweepWhenDue(dock: Dock): void {
  const last = dock.service("checkpoint-sweep", () => ({ time: 0 }));
  if (Date.now() - last.time < SWEEP_EVERY_MS) return;
  last.time = Date.now();
  const { keepDays: days, maxMb: megabytes } = dock.settings.undo;
  void dock.hold(sweep({ days, megabytes }, dock.closing).catch(() => {}));
}
