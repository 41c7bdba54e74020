// One real pipe for both of a command's streams. Node gives a child sockets, which Linux cannot open as /dev/stderr.
// Plain JavaScript, because the keeper of a detached process runs it without pi's TypeScript loader.
import { execFileSync } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { MARK_FD } from "./marks.mjs";

/** @import { ReadableStream } from "node:stream/web" */
/** @import { IOType } from "node:child_process" */
/**
 * @typedef {object} Pipe
 * @property {string} mark
 * @property {Readable} output
 * @property {(stdin: IOType, extra?: IOType | "ipc") => (IOType | "ipc" | number)[]} stdio For `spawn`.
 * @property {() => void} release Call it after the spawn.
 */

/** Linux's O_PATH: the descriptor names the pipe, and counts as neither a reader nor a writer. */
const NAME_ONLY = 0o10000000;

/** Named pipes whose names are already removed. They are made in batches, since that takes a program, and used once. */
export class Pipes {
  /** @type {{ mark: string, fd: number }[]} */
  #spare = [];
  /** @readonly @type {() => string} */
  #nextMark;
  /** @readonly @type {number} */
  #batch;

  /**
   * @param {() => string} nextMark Names each pipe, so that a process which writes to it is known as ours.
   * @param {number} batch
   */
  constructor(nextMark, batch) {
    this.#nextMark = nextMark;
    this.#batch = batch;
  }

  /** @returns {Pipe | undefined} Nothing where none is needed or can be made. Use `withOneStream` then. */
  take() {
    if (process.platform !== "linux") return undefined;
    try {
      if (this.#spare.length === 0) this.#make();
      const { mark, fd } = /** @type {{ mark: string, fd: number }} */ (this.#spare.at(-1));
      const writeEnd = openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY);
      this.#spare.pop();
      const name = openSync(`/proc/self/fd/${fd}`, NAME_ONLY);
      return {
        mark,
        output: readerOf(fd),
        stdio: (stdin, extra = "ignore") => [
          stdin,
          writeEnd,
          writeEnd,
          extra,
          ...Array(MARK_FD - 4).fill("ignore"),
          name,
        ],
        release() {
          closeSync(writeEnd);
          closeSync(name);
        },
      };
    } catch {
      // A full temporary folder must not stop the command that would clear it.
      return undefined;
    }
  }

  /** @returns {void} */
  close() {
    for (const { fd } of this.#spare.splice(0)) closeSync(fd);
  }

  /** @returns {void} */
  #make() {
    const folder = mkdtempSync(join(tmpdir(), "pi-drydock-"));
    try {
      const marks = Array.from({ length: this.#batch }, this.#nextMark);
      const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
      execFileSync("mkfifo", marks, { cwd: folder, env, stdio: "ignore" });
      for (const mark of marks) {
        this.#spare.push({ mark, fd: openSync(join(folder, mark), constants.O_RDONLY | constants.O_NONBLOCK) });
      }
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

/** @type {(fd: number) => Readable} Bun's sockets do not read from a descriptor. */
function readerOf(fd) {
  const { Bun } = /** @type {{ Bun?: { file(fd: number): { stream(): ReadableStream } } }} */ (globalThis);
  if (!Bun) return new Socket({ fd, readable: true, writable: false });
  return Readable.fromWeb(Bun.file(fd).stream()).once("close", () => closeSync(fd));
}

/** @type {(program: string, args: string[]) => [string, string[]]} The same command, with stderr sent to stdout. */
export function withOneStream(program, args) {
  return ["/bin/sh", ["-c", 'exec "$@" 2>&1', "sh", program, ...args]];
}
