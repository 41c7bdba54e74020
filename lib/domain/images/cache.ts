// The folder for images that have no file of their own.
import { createHash } from "node:crypto";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { writeWholeFile } from "../../base/replace-file.ts";

const KEPT_MS = 24 * 60 * 60 * 1000;

export function cachePath(...parts: string[]): string {
  return join(getAgentDir(), "cache", "image-cache", ...parts);
}

/** Removes what has expired, and gives the names of the rest. */
export async function sweepCache(): Promise<string[]> {
  await mkdir(cachePath(), { recursive: true, mode: 0o700 });
  const kept: string[] = [];
  for (const name of await readdir(cachePath())) {
    // Another pi may be sweeping too.
    const file = await stat(cachePath(name)).catch(() => undefined);
    if (file && Date.now() - file.mtimeMs < KEPT_MS) kept.push(name);
    else await rm(cachePath(name), { force: true, recursive: true });
  }
  return kept;
}

/** Named by its content, so the same image is stored once. Gives the path. */
export async function saveImage(bytes: Buffer, extension: string): Promise<string> {
  await sweepCache();
  const path = cachePath(`${createHash("sha256").update(bytes).digest("hex").slice(0, 16)}.${extension}`);
  writeWholeFile(path, bytes, { flush: false });
  return path;
}
