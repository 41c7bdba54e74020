// A command's output: its two ends in memory, and all of it in a log once that is needed.
import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, truncateHead, truncateTail } from "@earendil-works/pi-coding-agent";
import { CappedLog } from "../../lib/work/process/log.mjs";
import { SCREEN_BYTES } from "../../lib/work/process/screen.mjs";

const LOG_CAP = 256 << 20;
/** The start and the end together make the one megabyte of output that pi's bash gives a codemode script. */
const END_BYTES = 512 << 10;
/** What is taken back has overwritten the ring's oldest bytes, so the ring is larger than what is read of it. */
const RING_BYTES = END_BYTES + SCREEN_BYTES;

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
  readonly log: CappedLog;
  /** Everything so far, until it is more than both ends hold. Most commands never touch the disk. */
  #whole: Buffer[] | undefined = [];
  #head: Buffer = Buffer.alloc(0);
  #ring: Buffer = Buffer.alloc(0);
  #bytes = 0;
  #logging = false;

  constructor(logPath: string) {
    this.log = new CappedLog(logPath, LOG_CAP);
  }

  add(chunk: Buffer): void {
    if (this.#logging) this.log.write(chunk);
    if (!this.#whole) this.#addToRing(chunk);
    else {
      this.#whole.push(Buffer.from(chunk));
      this.#bytes += chunk.length;
      if (this.#bytes > 2 * END_BYTES) this.#keepEndsOnly();
    }
  }

  /** Drops the last bytes, which the command has redrawn. */
  takeBack(bytes: number): void {
    if (this.#logging) this.log.takeBack(bytes);
    this.#bytes -= bytes;
    for (let left = bytes; left > 0 && this.#whole?.length; ) {
      const last = this.#whole.pop() as Buffer;
      if (last.length > left) this.#whole.push(last.subarray(0, -left));
      left -= last.length;
    }
  }

  /** Writes what there is to the log, and from now on the rest. */
  startLog(): void {
    if (this.#logging) return;
    this.#logging = true;
    this.log.write(Buffer.concat(this.#whole ?? []));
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
      const all = Buffer.concat(this.#whole);
      return [all, all.subarray(-bytes)];
    }
    const [at, wanted] = [this.#bytes % RING_BYTES, Math.min(bytes, END_BYTES)];
    const older = this.#ring.subarray(RING_BYTES + at - wanted);
    return [this.#head, Buffer.concat([older, this.#ring.subarray(Math.max(0, at - wanted), at)])];
  }

  #keepEndsOnly(): void {
    this.startLog();
    const [all] = this.#ends(END_BYTES);
    this.#whole = undefined;
    this.#head = all.subarray(0, END_BYTES);
    this.#ring = Buffer.allocUnsafe(RING_BYTES);
    this.#bytes = 0;
    this.#addToRing(all);
  }

  #addToRing(chunk: Buffer): void {
    for (let from = 0; from < chunk.length; ) {
      const copied = chunk.copy(this.#ring, this.#bytes % RING_BYTES, from);
      from += copied;
      this.#bytes += copied;
    }
  }
}
