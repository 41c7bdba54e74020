// Plain JavaScript, because the keeper of a detached process runs it without pi's TypeScript loader.
import { closeSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";

const CHUNK = 1 << 20;
export const CUT_MARK = "\n[... output left out: this log reached its size limit ...]\n";

/** @type {(bytes: number, why: string) => string} */
const gapNote = (bytes, why) => `[... ${bytes} bytes of output are missing: writing this log failed (${why}) ...]`;

/** A private log file that never passes `cap` bytes. When full it keeps its start and its latest output. */
export class CappedLog {
  /** @readonly @type {string} */
  path;
  /** @readonly @type {number} */
  #cap;
  /** @type {number | undefined} */
  #fd;
  #size = 0;
  /** What lies before this offset is never taken back. */
  #fixed = 0;
  /** The bytes that were lost since the last write that worked. */
  gap = 0;
  /** How many bytes the cuts have removed. */
  dropped = 0;
  /**
   * Why some output is missing, such as a full disk. The work goes on, and each write tries again.
   * @type {Error | undefined}
   */
  failure;

  /**
   * @param {string} path
   * @param {number} cap
   */
  constructor(path, cap) {
    this.path = path;
    this.#cap = cap;
  }

  /**
   * @param {Buffer | string} data
   * @returns {void}
   */
  write(data) {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const step = this.#cap >> 1;
    let at = 0;
    try {
      this.#fd ??= this.#open();
      if (this.gap > 0) this.#nameGap(this.#fd);
      while (at < bytes.length) {
        const length = Math.min(step, bytes.length - at);
        if (this.#size + length > this.#cap) this.#cut(this.#fd);
        const written = writeSync(this.#fd, bytes, at, length, this.#size);
        this.#size += written;
        at += written;
      }
    } catch (error) {
      this.gap += bytes.length - at;
      if (this.gap > 0) this.failure = /** @type {Error} */ (error);
    }
  }

  /**
   * Removes the last bytes, which the program has redrawn.
   * @param {number} bytes
   * @returns {void}
   */
  takeBack(bytes) {
    if (bytes === 0 || this.gap > 0 || this.#fd === undefined) return;
    this.#size = Math.max(this.#fixed, this.#size - bytes);
    try {
      ftruncateSync(this.#fd, this.#size);
    } catch {
      // The next write goes over them.
    }
  }

  /** @type {(fd: number) => void} */
  #nameGap(fd) {
    const note = Buffer.from(`\n${gapNote(this.gap, `${this.failure?.message}`)}\n`);
    if (this.#size + note.length > this.#cap) this.#cut(fd);
    for (let at = 0; at < note.length; ) at += writeSync(fd, note, at, note.length - at, this.#size + at);
    this.#size += note.length;
    this.#fixed = this.#size;
    this.gap = 0;
  }

  /** @returns {void} */
  close() {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  /** @returns {number} */
  #open() {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    return openSync(this.path, this.#size > 0 ? "r+" : "w+", 0o600);
  }

  /**
   * Keeps an eighth of the cap at each end, so that the copying stays a small share of the writing.
   * @param {number} fd
   * @returns {void}
   */
  #cut(fd) {
    const keep = this.#cap >> 3;
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK, keep));
    let to = keep + writeSync(fd, CUT_MARK, keep);
    for (let from = this.#size - keep; from < this.#size; ) {
      const read = readSync(fd, buffer, 0, buffer.length, from);
      if (read === 0) break;
      to += writeSync(fd, buffer, 0, read, to);
      from += read;
    }
    ftruncateSync(fd, to);
    this.dropped += this.#size - to;
    this.#fixed = keep + CUT_MARK.length;
    this.#size = to;
  }
}
