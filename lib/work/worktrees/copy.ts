// Copying with the system's `cp`. It is several times faster than Node's.
import { execFile } from "node:child_process";
import { mkdir, readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { tryLstat } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import type { SetupContext } from "./setup-context.ts";

/** Both keep links, modes and times, and share the blocks with the original where the file system can. */
const [PROGRAM, ...OPTIONS]: [string, ...string[]] =
  process.platform === "darwin" ? ["/bin/cp", "-cRPp"] : ["cp", "-RPp", "--reflink=auto"];
/** What tools keep in `node_modules` is often large, names the user's files, and is made again when it is missing. */
const CACHES = new Set([".cache", ".vite", ".vite-temp", ".vitest", ".tmp"]);
const NAMES_A_CALL = 1000;

/** Copies a file or a folder to a path that is free. What the user may not read is left out and logged. */
export async function copyPath(from: string, to: string, site: SetupContext): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  if (basename(to) !== "node_modules" || !tryLstat(from)?.isDirectory()) return cp([from], to, site);
  await mkdir(to);
  const sources = (await readdir(from)).filter((name) => !CACHES.has(name)).map((name) => join(from, name));
  for (let at = 0; at < sources.length; at += NAMES_A_CALL) await cp(sources.slice(at, at + NAMES_A_CALL), to, site);
}

async function cp(sources: string[], to: string, { signal, log }: SetupContext): Promise<void> {
  signal.throwIfAborted();
  const env = { ...process.env, LC_ALL: "C" };
  let said = "";
  const child = execFile(PROGRAM, [...OPTIONS, ...sources, to], { env, signal }, (error, _stdout, stderr) => {
    if (error) said = stderr || error.message;
  });
  // On an abort the callback comes first, while `cp` may still be writing.
  await new Promise((resolve) => child.once("close", resolve));
  if (!said) return;
  const complaints = said.trim().split("\n");
  const fatal = complaints.find((line) => !line.endsWith("Permission denied"));
  if (fatal !== undefined) throw new Error(`Could not copy the dependencies to ${to}: ${oneLine(fatal, 400)}`);
  log(`Not copied, as you may not read it: ${oneLine(said, 1000)}`);
}
