// Names this process in a file's name, so that another can tell whether the file's maker still lives.
import { createHash, randomBytes } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** A process on another machine or in another container cannot be looked up. Its file counts as left after this long. */
export const UNTOUCHED_MS = 60_000;

let self: { space: string; start: string } | undefined;

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** The state and start time of a process. Both are empty where there is no /proc. */
function statusOf(pid: number): { state: string; start: string } {
  const stat = orEmpty(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { state: fields[0] ?? "", start: fields[19] ?? "" };
}

/** `space` is the same for all processes that can look up each other's ids. */
function identity(): { space: string; start: string } {
  if (self) return self;
  const boot = orEmpty(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1")) || hostname();
  const space = createHash("sha256").update(boot + orEmpty(() => readlinkSync("/proc/self/ns/pid")));
  self = { space: space.digest("hex").slice(0, 8), start: statusOf(process.pid).start };
  return self;
}

/** Each call gives another tag. It has only digits, letters and dashes, and starts with the process id. */
export function newOwnerTag(): string {
  const { space, start } = identity();
  return [process.pid, start, space, randomBytes(4).toString("hex")].join("-");
}

/** `touchedMs` gives the time at which the tagged file was last touched. */
export function ownerIsGone(tag: string, touchedMs: () => number): boolean {
  const [pid, start, space] = tag.split("-");
  if (space !== identity().space) return Date.now() - touchedMs() > UNTOUCHED_MS;
  const now = statusOf(Number(pid));
  if (now.start) return now.state === "Z" || now.start !== start;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
