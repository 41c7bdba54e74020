// Plain JavaScript, because the keeper of a detached process runs it without pi's TypeScript loader.
import { closeSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";

const CHUNK = 1 << 20;
export const CUT_MARK = "\n[... output left out: this log reached its size limit ...]\n";

/** A private log file that never passes `cap` bytes. When full it keeps its start and its latest output. */
export class CappedLog {
  /** @readonly @type {string} */
  path;
  /** @readonly @type {number} */
  #cap;
  /** @type {number | undefined} */
  #fd;
  #size = 0;
  /**
   * Why writing stopped, such as a full disk. The work goes on without its log.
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
    if (this.failure) return;
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const step = this.#cap >> 1;
    try {
      this.#fd ??= this.#open();
      for (let at = 0; at < bytes.length; ) {
        const length = Math.min(step, bytes.length - at);
        if (this.#size + length > this.#cap) this.#cut(this.#fd);
        const written = writeSync(this.#fd, bytes, at, length, this.#size);
        this.#size += written;
        at += written;
      }
    } catch (error) {
      this.failure = /** @type {Error} */ (error);
    }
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
    this.#size = to;
  }
}
