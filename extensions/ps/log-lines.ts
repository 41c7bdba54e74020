// Finds and cleans one line of a log by byte offset, in a read of fixed size.
import { readSync } from "node:fs";
import { visibleWidth } from "@earendil-works/pi-tui";
import { stripControls } from "../../lib/base/text.ts";

/** A line is broken at a multiple of this that ends a block with no newline, so both directions find the same pieces. */
const BLOCK = 2048;
const NEWLINE = 10;
const TAB_STOP = 8;

export interface Line {
  start: number;
  end: number;
  bytes: Buffer;
}

/** The line, or the piece of a long line, that holds the byte at `offset`. */
export function lineAt(fd: number, offset: number): Line {
  const block = offset - (offset % BLOCK);
  const from = Math.max(0, block - BLOCK);
  const space = Buffer.allocUnsafe(3 * BLOCK + 3);
  const window = space.subarray(0, readSync(fd, space, 0, space.length, from));
  const before = window.subarray(0, offset - from).lastIndexOf(NEWLINE);
  const start = before === -1 ? block : from + before + 1;
  const limit = Math.min(block + (start > block ? 2 : 1) * BLOCK, from + window.length);
  const after = window.subarray(0, limit - from).indexOf(NEWLINE, offset - from);
  // The file may have shrunk under us; a line still has to end after its offset.
  const end = Math.max(offset + 1, after === -1 ? limit : from + after + 1);
  /** Moves a forced break past the rest of a UTF-8 character. */
  const whole = (at: number): number => {
    let to = at - from;
    if (at === 0 || window[to - 1] === NEWLINE) return to;
    while (to < at - from + 3 && ((window[to] ?? 0) & 0xc0) === 0x80) to++;
    return to;
  };
  return { start, end, bytes: window.subarray(whole(start), whole(end)) };
}

/** What a terminal would be left showing: the last state of a progress bar, tabs as spaces, no escapes. */
export function displayText(bytes: Buffer | string): string {
  const states = bytes.toString().replace(/\n$/, "").replaceAll("\0", "\ufffd").split("\r");
  const text = stripControls(states.findLast((state) => stripControls(state) !== "") ?? "");
  let column = 0;
  return text.replace(/([^\t]*)\t/g, (_match, cell: string) => {
    column += visibleWidth(cell);
    const gap = TAB_STOP - (column % TAB_STOP);
    column += gap;
    return cell + " ".repeat(gap);
  });
}
