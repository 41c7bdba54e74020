// A command's output: its two ends in memory, and all of it in a log per stream once that is needed.
import { statSync } from "node:fs";
import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, truncateHead, truncateTail } from "@earendil-works/pi-coding-agent";
import { CappedLog } from "../../lib/work/process/log.mjs";
import type { StreamName } from "../../lib/work/process/supervisor.ts";

const LOG_CAP = 256 << 20;
/** The start and the end together make the one megabyte of output that pi's bash gives a codemode script. */
const END_BYTES = 512 << 10;

export interface Size {
  bytes: number;
  lines: number;
}

/** What pi's bash gives the model. */
export const FOR_MODEL: Size = { bytes: DEFAULT_MAX_BYTES, lines: DEFAULT_MAX_LINES };
export const FOR_SCRIPT: Size = { bytes: 2 * END_BYTES, lines: Number.POSITIVE_INFINITY };

export interface Excerpt {
  head: string;
  /** Bytes between head and tail. With none, `head` is all of the output. */
  omitted: number;
  tail: string;
}

export class Output {
  readonly logs: Record<StreamName, CappedLog>;
  /** Everything so far, until it is more than both ends hold. Most commands never touch the disk. */
  #whole: { chunk: Buffer; stream: StreamName }[] | undefined = [];
  #head: Buffer = Buffer.alloc(0);
  #ring: Buffer = Buffer.alloc(0);
  #bytes = 0;
  #logging = false;

  constructor(logPath: (stream: StreamName) => string) {
    this.logs = {
      stdout: new CappedLog(logPath("stdout"), LOG_CAP),
      stderr: new CappedLog(logPath("stderr"), LOG_CAP),
    };
  }

  add(chunk: Buffer, stream: StreamName): void {
    if (this.#logging) this.logs[stream].write(chunk);
    if (!this.#whole) this.#addToRing(chunk);
    else {
      this.#whole.push({ chunk: Buffer.from(chunk), stream });
      this.#bytes += chunk.length;
      if (this.#bytes > 2 * END_BYTES) this.#keepEndsOnly();
    }
  }

  /** Writes what there is to the logs, and from now on the rest. */
  startLogs(): void {
    if (this.#logging) return;
    this.#logging = true;
    for (const { chunk, stream } of this.#whole ?? []) this.logs[stream].write(chunk);
  }

  closeLogs(): void {
    for (const log of Object.values(this.logs)) log.close();
  }

  /** The logs that hold anything. */
  paths(): string[] {
    return Object.values(this.logs).flatMap(({ path, failure }) =>
      !failure && statSync(path, { throwIfNoEntry: false }) ? [path] : [],
    );
  }

  /** All of the output if it fits `size`, else a sixth from its start and the rest from its end. */
  excerpt({ bytes, lines }: Size): Excerpt {
    const [start, end] = this.#ends(bytes);
    const all = this.#bytes <= bytes ? start.toString() : undefined;
    if (all !== undefined && !truncateHead(all, { maxLines: lines, maxBytes: 4 * bytes }).truncated) {
      return { head: all, omitted: 0, tail: "" };
    }
    const [headBytes, headLines] = [Math.floor(bytes / 6), Math.min(Math.floor(lines / 6), bytes)];
    // `stream` holds back a character that the cut has split.
    const first = new TextDecoder().decode(start.subarray(0, headBytes), { stream: true });
    const head = truncateHead(first, { maxLines: headLines, maxBytes: 4 * bytes }).content;
    const tail = truncateTail(end.toString(), { maxLines: lines - headLines, maxBytes: bytes - headBytes }).content;
    return { head, omitted: Math.max(1, this.#bytes - Buffer.byteLength(head + tail)), tail };
  }

  /** The output from its start, and its last `bytes`. */
  #ends(bytes: number): [Buffer, Buffer] {
    if (this.#whole) {
      const all = Buffer.concat(this.#whole.map(({ chunk }) => chunk));
      return [all, all.subarray(-bytes)];
    }
    const at = this.#bytes % END_BYTES;
    const older = this.#ring.subarray(Math.max(at, END_BYTES + at - bytes));
    return [this.#head, Buffer.concat([older, this.#ring.subarray(Math.max(0, at - bytes), at)])];
  }

  #keepEndsOnly(): void {
    this.startLogs();
    const [all] = this.#ends(END_BYTES);
    this.#whole = undefined;
    this.#head = all.subarray(0, END_BYTES);
    this.#ring = Buffer.allocUnsafe(END_BYTES);
    this.#bytes = 0;
    this.#addToRing(all);
  }

  #addToRing(chunk: Buffer): void {
    for (let from = 0; from < chunk.length; ) {
      const copied = chunk.copy(this.#ring, this.#bytes % END_BYTES, from);
      from += copied;
      this.#bytes += copied;
    }
  }
}
