// Reading a server's log. A position counts the bytes that the run has printed, so it survives the log being cut.
import { readFile } from "node:fs/promises";
import { tryLstat } from "../../base/paths.ts";
import { stripControls } from "../../base/text.ts";
import { type Detached, statusOf } from "../../work/process/detached.ts";
import { CUT_MARK } from "../../work/process/log.mjs";

export const MAX_LINES = 200_000;
const MAX_LINE_CHARS = 1000;
const MAX_LINE_BYTES = 8 * MAX_LINE_CHARS;
const NEWLINE = 10;

export interface Line {
  /** As a terminal would leave it, without colours, and cut to a readable length. */
  text: string;
  /** The position just after it. */
  end: number;
}

export interface Log {
  lines: Line[];
  /** The position after the last line. */
  position: number;
  /** Whether there are earlier lines, beyond the number asked for. */
  more: boolean;
}

/** The position that the next output will have. */
export function logPosition(server: Detached): number {
  return (tryLstat(server.log)?.size ?? 0) + statusOf(server).dropped;
}

export async function readLog(server: Detached, maxLines = MAX_LINES): Promise<Log> {
  const { dropped, command } = statusOf(server);
  const bytes = await readFile(server.log).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" && !command) return Buffer.alloc(0);
    throw new Error(`${server.log} cannot be read: ${error.code}. Restart the server to get a new log.`, {
      cause: error,
    });
  });
  const cut = dropped > 0 ? bytes.indexOf(CUT_MARK) + CUT_MARK.length : 0;
  const lines: Line[] = [];
  let end = bytes.length;
  while (end > 0 && lines.length < maxLines) {
    const start = bytes.subarray(0, end - 1).lastIndexOf(NEWLINE) + 1;
    lines.push({ text: readable(bytes.subarray(start, end)), end: end > cut ? end + dropped : end });
    end = start;
  }
  return { lines: lines.reverse(), position: bytes.length + dropped, more: end > 0 };
}

function readable(line: Buffer): string {
  let end = line.length;
  while (line[end - 1] === NEWLINE || line[end - 1] === 13) end--;
  // A progress bar redraws its line after a carriage return.
  const start = line.subarray(0, end).lastIndexOf(13) + 1;
  const text = stripControls(line.toString("utf8", start, Math.min(end, start + MAX_LINE_BYTES))).trimEnd();
  if (text.length <= MAX_LINE_CHARS && end - start <= MAX_LINE_BYTES) return text;
  return `${text.slice(0, MAX_LINE_CHARS).toWellFormed()}… [cut: the line has ${end - start} bytes]`;
}
