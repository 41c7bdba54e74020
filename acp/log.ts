import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { cutBetweenWords } from "../lib/base/secrets/found.ts";
import { dataPath } from "../lib/host/data-path.ts";
import { GuardSource } from "../lib/work/secrets/guard.ts";

const MAX_BYTES = 2 ** 20;
const MAX_ENTRY_CHARS = 16_000;

/** One log serves all threads, so each has its project watched here. */
export const logGuards = new GuardSource();

export function logPath(): string {
  return dataPath("acp", "acp.log");
}

/** Appends to the private log, which keeps one full predecessor. */
export function log(text: string): void {
  const path = logPath();
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.1`);
    const masked = logGuards.current().mask(cutBetweenWords(text, 2 * MAX_ENTRY_CHARS));
    const entry = `${new Date().toISOString()} [${process.pid}] ${masked.slice(0, MAX_ENTRY_CHARS).trimEnd()}\n`;
    appendFileSync(path, entry, { mode: 0o600 });
  } catch {
    // A log that cannot be written must not end the conversations.
  }
}

/** Sends all printing to the log, and keeps one extension's stray error from ending every thread. */
export function captureOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", () => {});
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      log(Buffer.from(chunk).toString());
      const done = rest.at(-1);
      if (typeof done === "function") process.nextTick(done);
      return true;
    };
  }
  process.on("uncaughtException", (error) => log(`Uncaught: ${error?.stack ?? error}`));
}
