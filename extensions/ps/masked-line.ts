// Masks one line of a log. What lies around it counts where a secret may reach into it.
import { readSync } from "node:fs";
import { type Found, withMasks } from "../../lib/base/secrets/found.ts";
import { displayText, type Line } from "./log-lines.ts";

export type FindSecrets = (text: string) => Found[];

/** How far back a private key's header is looked for. */
const KEY_BYTES = 24_000;
/** How much is read on each side of a forced break, and after a line of a key. */
const NEAR_BYTES = 4000;
const NEWLINE = 10;

export function maskedLine(fd: number, line: Line, find: FindSecrets): string {
  const text = displayText(line.bytes);
  const [before, after] = surroundings(fd, line);
  const inContext = before || after ? find(before + text + after) : [];
  const reaching = inContext
    .map((it) => ({
      ...it,
      start: Math.max(0, it.start - before.length),
      end: Math.min(text.length, it.end - before.length),
    }))
    .filter(({ start, end }) => start < end);
  return withMasks(text, [...find(text), ...reaching]);
}

/** The text on both sides, if the line is in a private key or is a piece of a longer one. */
function surroundings(fd: number, { start, bytes }: Line): [before: string, after: string] {
  const earlier = read(fd, Math.max(0, start - KEY_BYTES), start);
  const header = Math.max(earlier.lastIndexOf("-----BEGIN "), earlier.lastIndexOf("Private-Lines: "));
  const isInKey = header >= 0 && !earlier.includes("-----END ", header);
  const endsLine = bytes.at(-1) === NEWLINE;
  if (!isInKey && endsLine && (earlier.at(-1) ?? NEWLINE) === NEWLINE) return ["", ""];
  const later = read(fd, start + bytes.length, start + bytes.length + NEAR_BYTES);
  return [shown(earlier.subarray(isInKey ? header : -NEAR_BYTES)), (endsLine ? "\n" : "") + shown(later)];
}

function read(fd: number, from: number, to: number): Buffer {
  const space = Buffer.allocUnsafe(to - from);
  return space.subarray(0, readSync(fd, space, 0, space.length, from));
}

function shown(bytes: Buffer): string {
  return bytes.toString().split("\n").map(displayText).join("\n");
}
