// Finding and ending process trees. Plain JavaScript, because the reaper runs it without pi's TypeScript loader.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {{ pid: number, start: string }} Identity A pid alone may be reused; with its start time it is not. */
/** @typedef {Identity & { parent: number, group: number, session: number }} ProcessInfo */

const GRACE_MS = 1000;
const POLL_MS = 20;

/**
 * Live processes: all of them, or the one asked for. Zombies count as gone.
 * @param {number} [only]
 * @returns {ProcessInfo[]}
 */
export function processes(only) {
  if (process.platform !== "linux") return fromPs(only);
  const pids = only === undefined ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [only];
  return pids.flatMap((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
      const [state, parent, group, session, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (state === "Z") return [];
      return [{ pid, parent: Number(parent), group: Number(group), session: Number(session), start: `${rest[15]}` }];
    } catch {
      return [];
    }
  });
}

/**
 * The same from `ps`, for macOS. It has no session ids, so the group stands in.
 * @param {number} [only]
 * @returns {ProcessInfo[]}
 */
export function fromPs(only) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,lstart="], {
    encoding: "utf8",
    env: { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" },
  });
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*\S)/gm)]
    .map(([, pid, parent, group, start]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: Number(group),
      start: `${start}`,
    }))
    .filter(({ pid }) => only === undefined || pid === only);
}

/**
 * @param {number} pid
 * @returns {Identity | undefined}
 */
export function identify(pid) {
  const [found] = processes(pid);
  return found && { pid, start: found.start };
}

/**
 * @param {Identity} identity
 * @returns {boolean}
 */
export function isAlive({ pid, start }) {
  return identify(pid)?.start === start;
}

/**
 * The leaders' sessions, the processes already known, and all that descends from either.
 * @param {number[]} leaders
 * @param {Identity[]} known
 * @returns {ProcessInfo[]}
 */
function treeMembers(leaders, known) {
  const starts = new Map(known.map(({ pid, start }) => [pid, start]));
  return withDescendants(
    (it) => leaders.includes(it.pid) || leaders.includes(it.session) || starts.get(it.pid) === it.start,
  );
}

/**
 * The processes that `isRoot` picks, and all that descends from them.
 * @param {(process: ProcessInfo) => boolean} isRoot
 * @param {ProcessInfo[]} all
 * @returns {ProcessInfo[]}
 */
export function withDescendants(isRoot, all = processes()) {
  const found = new Set(all.filter(isRoot));
  const children = Map.groupBy(all, ({ parent }) => parent);
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/**
 * @param {number} pid Negative for a group.
 * @param {NodeJS.Signals} name
 * @returns {void}
 */
function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It ended first, or became another user's.
  }
}

/**
 * Ends the leaders and everything they started, even in other groups: TERM, then KILL after a second.
 * @param {number[]} leaders
 * @returns {Promise<void>}
 */
export async function endTrees(leaders) {
  let left = treeMembers(leaders, []);
  // A group is signalled as one, so that a shell cannot start its next command between two signals.
  const signalAll = (/** @type {NodeJS.Signals} */ name) => {
    const leading = new Set(
      left.filter((it) => it.pid === it.group || leaders.includes(it.group)).map((it) => it.group),
    );
    for (const group of leading) signal(-group, name);
    for (const { pid, group } of left) if (!leading.has(group)) signal(pid, name);
  };
  for (const name of /** @type {const} */ (["SIGTERM", "SIGKILL"])) {
    signalAll(name);
    for (const deadline = Date.now() + GRACE_MS; left.length > 0 && Date.now() < deadline; ) {
      await sleep(POLL_MS);
      left = treeMembers(leaders, left);
    }
  }
}
