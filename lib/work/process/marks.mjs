// A process that left its session and lost its parent is still known by the mark that it inherited.
// Plain JavaScript, because the reaper runs it without pi's TypeScript loader.
import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";

/** It holds the marks of every command that a process descends from, since one pi may run another. */
export const MARKS = "PI_DRYDOCK_MARKS";
/** A command also has its pipe's name at this descriptor, which outlasts `env -i`, a new title and a redirection. */
export const MARK_FD = 13;
const IN_ENVIRONMENT = new RegExp(`(?:^|[\\0 ])${MARKS}=([\\w.,-]*)`);

/** @type {(env: NodeJS.ProcessEnv, mark: string) => NodeJS.ProcessEnv} */
export function withMark(env, mark) {
  return { ...env, [MARKS]: env[MARKS] ? `${env[MARKS]},${mark}` : mark };
}

/**
 * Tells whether a process has one of the marks, or one that starts with it: in its environment, or as the name of
 * a pipe that it holds.
 * @param {string[]} marks
 * @returns {(pid: number) => boolean}
 */
export function markedBy(marks) {
  if (marks.length === 0) return () => false;
  const marksOf = process.platform === "linux" ? fromProc : fromPs();
  return (pid) => pid !== process.pid && marksOf(pid).some((found) => marks.some((mark) => found.startsWith(mark)));
}

/** @type {(pid: number) => string[]} */
function fromProc(pid) {
  const pipes = [1, 2, MARK_FD].map((fd) => nameAt(pid, fd));
  return [...pipes, ...marksIn(orEmpty(() => readFileSync(`/proc/${pid}/environ`, "latin1")))];
}

/** @type {(pid: number, fd: number) => string} The name of the file that a process has open there, on Linux. */
export function nameAt(pid, fd) {
  return orEmpty(() => readlinkSync(`/proc/${pid}/fd/${fd}`).replace(/.*\//, ""));
}

/** @type {() => (pid: number) => string[]} */
function fromPs() {
  const table = orEmpty(() =>
    execFileSync("ps", ["-AEww", "-o", "pid=,command="], { encoding: "latin1", maxBuffer: 64 << 20, stdio: "pipe" }),
  );
  const rows = new Map(table.split("\n").map((row) => [Number.parseInt(row, 10), row]));
  return (pid) => marksIn(rows.get(pid) ?? "");
}

/** @type {(environment: string) => string[]} */
const marksIn = (environment) => IN_ENVIRONMENT.exec(environment)?.[1]?.split(",") ?? [];

/** @type {(read: () => string) => string} A process that has ended, or is another user's, shows nothing. */
function orEmpty(read) {
  try {
    return read();
  } catch {
    return "";
  }
}
