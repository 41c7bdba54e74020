// Finding and ending process trees. Plain JavaScript, because the reaper runs it without pi's TypeScript loader.
import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { markedBy } from "./marks.mjs";

/** @typedef {{ pid: number, start: string }} Identity A pid alone may be reused; with its start time it is not. */
/** @typedef {Identity & { parent: number, group: number, session: number, name: string }} ProcessInfo */

/** @typedef {number | string} Root The leader of a session, or a mark (marks.mjs). */

const GRACE_MS = 1000;
/** For a server, which may have data to save. */
export const SERVER_GRACE_MS = 10_000;
/** For a git hook, which may have to put back changes that it hid, as lint-staged does. */
export const HOOK_GRACE_MS = 10_000;
const POLL_MS = 20;

/**
 * Live processes: all of them, or the one asked for. Zombies count as gone.
 * @param {number} [only]
 * @returns {ProcessInfo[]}
 */
export function processes(only) {
  if (process.platform === "win32") return onWindows(only);
  if (process.platform !== "linux") return fromPs(only);
  const pids = only === undefined ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [only];
  return pids.flatMap((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
      const [state, parent, group, session, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (state === "Z") return [];
      const [name, start] = [stat.slice(stat.indexOf("(") + 1, stat.lastIndexOf(")")), `${rest[15]}`];
      return [{ pid, parent: Number(parent), group: Number(group), session: Number(session), start, name }];
    } catch {
      return [];
    }
  });
}

/**
 * Windows has no `ps`, so all that is known is whether one process lives.
 * @param {number} [pid]
 * @returns {ProcessInfo[]}
 */
function onWindows(pid) {
  if (!pid) return [];
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EPERM") return [];
  }
  return [{ pid, parent: 0, group: pid, session: pid, start: "unknown", name: "" }];
}

/**
 * Ends a tree on Windows, which can give no warning first.
 * @param {number} pid
 * @returns {Promise<void>}
 */
function taskkill(pid) {
  const program = join(process.env.SystemRoot || "C:\\Windows", "System32", "taskkill.exe");
  return new Promise((done) =>
    execFile(program, ["/F", "/T", "/PID", String(pid)], { windowsHide: true }, (error) => {
      if (error) signal(pid, "SIGKILL");
      done();
    }),
  );
}

/**
 * The same from `ps`, for macOS. It has no session ids, so the group stands in.
 * @param {number} [only]
 * @returns {ProcessInfo[]}
 */
export function fromPs(only) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,stat=,lstart=,comm="], {
    encoding: "utf8",
    env: { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" },
  });
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*?:\d\d \d{4}) *(.*)/gm)]
    .map(([, pid, parent, group, start, program]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: Number(group),
      start: `${start}`,
      name: basename(`${program}`.trim()),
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
 * The leaders' sessions, the marked processes, those already known, and all that descends from any of them.
 * @param {Root[]} leaders
 * @param {Identity[]} known
 * @returns {ProcessInfo[]}
 */
export function treeMembers(leaders, known = []) {
  const starts = new Map(known.map(({ pid, start }) => [pid, start]));
  const isMarked = markedBy(leaders.filter((it) => typeof it === "string"));
  return withDescendants(
    (it) =>
      leaders.includes(it.pid) || leaders.includes(it.session) || starts.get(it.pid) === it.start || isMarked(it.pid),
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
export function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It ended first, or became another user's.
  }
}

/**
 * A group is signalled as one, so that a shell cannot start its next command between two signals.
 * @param {ProcessInfo[]} members
 * @param {Root[]} leaders
 * @param {NodeJS.Signals} name
 * @returns {void}
 */
function signalAll(members, leaders, name) {
  const leading = new Set(
    members.filter((it) => it.pid === it.group || leaders.includes(it.group)).map((it) => it.group),
  );
  for (const group of leading) signal(-group, name);
  for (const { pid, group } of members) if (!leading.has(group)) signal(pid, name);
}

/**
 * Waits until the trees are gone or the time is up, and gives what is left of them.
 * @param {ProcessInfo[]} members
 * @param {Root[]} leaders
 * @param {number} ms
 * @returns {Promise<ProcessInfo[]>}
 */
async function waitForEnd(members, leaders, ms) {
  let left = members;
  for (const deadline = Date.now() + ms; left.length > 0 && Date.now() < deadline; ) {
    await sleep(POLL_MS);
    left = treeMembers(leaders, left);
  }
  return left;
}

/**
 * Ends the leaders and everything they started, even in other groups: TERM, then KILL after `graceMs`.
 *
 * Hooks clean up on Ctrl+C and not on TERM. So while git runs a program, the tree gets INT first, and that program gets
 * `HOOK_GRACE_MS` to end by itself.
 * @param {Root[]} leaders
 * @param {number} graceMs
 * @returns {Promise<{ killed: number[], hookUnfinished: boolean }>} `killed` has the processes that needed KILL.
 */
export async function endTrees(leaders, graceMs = GRACE_MS) {
  if (process.platform === "win32") {
    await Promise.all(leaders.filter((it) => typeof it === "number").map(taskkill));
    return { killed: [], hookUnfinished: false };
  }
  let left = treeMembers(leaders);
  const gits = new Set(left.filter(({ name }) => name === "git").map(({ pid }) => pid));
  let hooks = withDescendants(({ parent }) => gits.has(parent), left);
  if (hooks.length > 0) {
    signalAll(left, leaders, "SIGINT");
    // A shell's background command ignores INT, and git must not go on to commit while we wait.
    for (const it of left) if (!hooks.includes(it)) signal(it.pid, "SIGTERM");
    hooks = await waitForEnd(hooks, [], HOOK_GRACE_MS);
    left = treeMembers(leaders, [...left, ...hooks]);
  }
  signalAll(left, leaders, "SIGTERM");
  left = await waitForEnd(left, leaders, graceMs);
  signalAll(left, leaders, "SIGKILL");
  await waitForEnd(left, leaders, GRACE_MS);
  return { killed: left.map(({ pid }) => pid), hookUnfinished: hooks.length > 0 };
}
