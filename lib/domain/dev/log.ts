// Reading a server's log. A position counts the bytes that the run has printed, so it survives the log being cut.

import { readFile } from "node:fs/promises";
import { tryLstat } from "../../base/paths.ts";
import { cutBetweenWords } from "../../base/secrets/found.ts";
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

interface ReadLine extends Line {
  /** In bytes, before any cut. */
  size: number;
}

export interface Log {
  lines: Line[];
  /** Whether there are earlier lines, beyond the number asked for. */
  more: boolean;
}

/** The position that the next output will have. */
export function logPosition(server: Detached): number {
  return (tryLstat(server.log)?.size ?? 0) + statusOf(server).dropped;
}

export interface LogReading {
  maxLines?: number;
  /** Only the lines that end after this position. */
  after?: number;
  /** The guard's. It is left out only by a caller that shows no line. */
  mask?: (text: string) => string;
}

export async function readLog(
  server: Detached,
  { maxLines = MAX_LINES, after = 0, mask }: LogReading = {},
): Promise<Log> {
  const { dropped, command } = statusOf(server);
  const bytes = await readFile(server.log).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" && !command) return Buffer.alloc(0);
    throw new Error(`${server.log} cannot be read: ${error.code}. Restart the server to get a new log.`, {
      cause: error,
    });
  });
  const cut = dropped > 0 ? bytes.indexOf(CUT_MARK) + CUT_MARK.length : 0;
  const positionOf = (offset: number): number => (offset > cut ? offset + dropped : offset);
  const read: ReadLine[] = [];
  let end = bytes.length;
  while (positionOf(end) > after && read.length < maxLines) {
    const start = bytes.subarray(0, end - 1).lastIndexOf(NEWLINE) + 1;
    read.push({ ...readable(bytes.subarray(start, end)), end: positionOf(end) });
    end = start;
  }
  // They are masked together, because a private key spans lines.
  const whole = read.reverse().map(({ text }) => text);
  const texts = mask ? mask(whole.join("\n")).split("\n") : whole;
  const lines = read.map(({ size, end }, at) => ({ text: shortened(texts[at] ?? "", size), end }));
  return { lines, more: end > 0 };
}

function readable(line: Buffer): Omit<ReadLine, "end"> {
  let end = line.length;
  while (line[end - 1] === NEWLINE || line[end - 1] === 13) end--;
  // A progress bar redraws its line after a carriage return.
  const start = line.subarray(0, end).lastIndexOf(13) + 1;
  const text = stripControls(line.toString("utf8", start, Math.min(end, start + MAX_LINE_BYTES))).trimEnd();
  return { text: end - start > MAX_LINE_BYTES ? cutBetweenWords(text, text.length - 1) : text, size: end - start };
}

function shortened(text: string, size: number): string {
  if (text.length <= MAX_LINE_CHARS && size <= MAX_LINE_BYTES) return text;
  return `${text.slice(0, MAX_LINE_CHARS).toWellFormed()}… [cut: the line has ${size} bytes]`;
}
