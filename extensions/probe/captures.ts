// The files that a call leaves: its pictures, and the errors that did not fit.
import { randomBytes } from "node:crypto";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { dataPath } from "../../lib/host/data-path.ts";

const KEEP = { ms: 24 * 60 * 60_000, files: 500 };

export async function saveCapture(name: string, content: string | Buffer): Promise<string> {
  const folder = dataPath("drydock", "probe-captures");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const newestFirst = (await readdir(folder)).filter((it) => /^\d{13}-/.test(it)).sort((a, b) => (a < b ? 1 : -1));
  const old = newestFirst.filter((it, at) => at >= KEEP.files - 1 || Number.parseInt(it, 10) < Date.now() - KEEP.ms);
  await Promise.all(old.map((it) => rm(join(folder, it), { force: true })));
  const path = join(folder, `${Date.now()}-${randomBytes(2).toString("hex")}-${name}`);
  await writeFile(path, content, { mode: 0o600 });
  return path;
}
