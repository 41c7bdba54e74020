// A window on a log file that may be missing, growing, cut in the middle, or far too large to read.

import { closeSync, openSync, statSync } from "node:fs";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { shortPath } from "../../lib/base/paths.ts";
import { compactNumber, messageOf, oneLine } from "../../lib/base/text.ts";
import { type Line, lineAt } from "./log-lines.ts";
import { type FindSecrets, maskedLine } from "./masked-line.ts";

export interface Window {
  rows: string[];
  /** Where in the file this is. */
  status: string;
}

/** A screen row: the `index`th of its wrapped line. */
interface Row {
  line: Line;
  index: number;
  text: string;
}

interface Source {
  fd: number;
  size: number;
  width: number;
  find: FindSecrets;
}

export class LogPager {
  readonly #path: string;
  readonly #find: FindSecrets;
  /** The first row on screen. There is none while the window follows the end. */
  #top: Row | "start" | undefined;
  /** Rows to move by at the next drawing, which knows the width. */
  #pending = 0;
  #lostPlace = false;
  #last: { key: string; window: Window } | undefined;

  constructor(path: string, find: FindSecrets) {
    this.#find = find;
    this.#path = path;
  }

  scroll(rows: number): void {
    this.#pending += rows;
    this.#lostPlace = false;
    this.#last = undefined;
  }

  jump(to: "start" | "end"): void {
    this.#top = to === "start" ? to : undefined;
    this.scroll(-this.#pending);
  }

  /** `atEnd` is the status while the end of the file is shown. This costs one `stat` while nothing has changed. */
  read(width: number, height: number, atEnd: "following" | "end" = "following", hasEnded = false): Window {
    const message = (text: string): Window => ({ rows: wrapTextWithAnsi(text, width).slice(0, height), status: "" });
    try {
      const stats = statSync(this.#path, { throwIfNoEntry: false });
      if (stats && !stats.isFile()) throw new Error(`${this.#path} is not a regular file`);
      if (!stats?.size) return message(this.#whyBlank(stats !== undefined, hasEnded));
      const key = [stats.size, stats.mtimeMs, width, height, atEnd].join();
      if (this.#last?.key === key) return this.#last.window;
      const fd = openSync(this.#path, "r");
      try {
        this.#last = { key, window: this.#window({ fd, size: stats.size, width, find: this.#find }, height, atEnd) };
      } finally {
        closeSync(fd);
      }
      return this.#last.window;
    } catch (error) {
      return message(`Could not read the log: ${oneLine(messageOf(error), 400)}`);
    }
  }

  #whyBlank(exists: boolean, hasEnded: boolean): string {
    if (this.#last) return "The log was emptied or removed.";
    if (exists) return hasEnded ? "It printed nothing." : "No output so far.";
    const why = hasEnded ? "has expired or was removed" : "has not been written yet, or was removed";
    return `The log is missing: ${oneLine(shortPath(this.#path), 400)} ${why}.`;
  }

  #window(source: Source, height: number, atEnd: string): Window {
    const tail = take(rowsBefore(source), height).reverse();
    const last = tail[0] as Row;
    let top = this.#place(source) ?? last;
    const by = this.#pending;
    this.#pending = 0;
    if (by < 0) top = take(rowsBefore(source, top), -by).at(-1) ?? top;
    if (by > 0) top = take(rowsFrom(source, top), by + 1).at(-1) ?? top;
    const following = (top.line.start - last.line.start || top.index - last.index) >= 0;
    this.#top = following ? undefined : top;
    const rows = following ? tail : take(rowsFrom(source, top), height);
    const where = following ? atEnd : `${Math.floor((100 * top.line.start) / source.size)}%`;
    const status = `${this.#lostPlace ? "log was cut · " : ""}${where} · ${compactNumber(source.size)}B`;
    return { rows: rows.map((row) => row.text), status };
  }

  /** The row that was at the top of the window, unless the log was truncated and other bytes are now at its offset. */
  #place(source: Source): Row | undefined {
    const top = this.#top;
    if (!top) return undefined;
    if (top === "start") return rowsOf(source, 0)[0];
    const rows = rowsOf(source, top.line.start);
    const row = rows[Math.min(top.index, rows.length - 1)];
    const kept = row?.line.bytes.subarray(0, top.line.bytes.length).equals(top.line.bytes);
    if (kept && row?.line.start === top.line.start) return row;
    this.#lostPlace = true;
    return undefined;
  }
}

function rowsOf({ fd, width, find }: Source, offset: number): Row[] {
  const line = lineAt(fd, offset);
  const wrapped = wrapTextWithAnsi(maskedLine(fd, line, find), width);
  return wrapped.map((text, index) => ({ line, index, text }));
}

/** `first` and the rows after it. */
function* rowsFrom(source: Source, first: Row): Generator<Row> {
  for (let at = first.line.start, skip = first.index; at < source.size; skip = 0) {
    const rows = rowsOf(source, at);
    yield* rows.slice(skip);
    at = (rows[0] as Row).line.end;
  }
}

/** The rows above `below`, or above the end of the file, nearest first. */
function* rowsBefore(source: Source, below?: Row): Generator<Row> {
  if (below) yield* rowsOf(source, below.line.start).slice(0, below.index).reverse();
  for (let at = below?.line.start ?? source.size; at > 0; ) {
    const rows = rowsOf(source, at - 1).reverse();
    yield* rows;
    at = (rows[0] as Row).line.start;
  }
}

function take(rows: Generator<Row>, most: number): Row[] {
  const taken: Row[] = [];
  for (const row of rows) if (taken.push(row) === most) break;
  return taken;
}
