// Processes that outlive pi. Each runs under a keeper (keeper.mjs), and any later pi can watch or stop it.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { finished } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { MASK } from "../../base/secrets/found.ts";
import { spellingsOf } from "../../base/secrets/values.ts";
import { SCRIPT_RUNNER } from "../../host/runtime.ts";
import type { Dock } from "../../session/dock.ts";
import { secretGuard } from "../secrets/guard.ts";
import { endTrees, type Identity, identify, isAlive, type Root, SERVER_GRACE_MS, treeMembers } from "./tree.mjs";
import { unattended } from "./unattended.ts";

export const DETACHED_LOG_CAP = 16 << 20;

export interface DetachedLaunch {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** A new file, which gets stdout and stderr. */
  log: string;
  /** The command has no network and comes from `withRelay`. The keeper opens its ports on loopback. */
  relay?: boolean;
}

/** What the keeper reads from its stdin. */
export interface KeeperInput extends DetachedLaunch {
  cap: number;
  /** The log gets `mask` in place of each of these. */
  secrets: string[];
  mask: string;
  /** What the command's processes are known by (marks.mjs). */
  mark: string;
  status: string;
}

/** What the keeper writes beside the log. */
export interface Status {
  command?: Identity;
  /** The exit code, or 128 plus the signal. None while it runs, or if the keeper was killed. */
  code?: number;
  /** How many bytes shorter the log is than the output. */
  dropped: number;
  /** Why some output is not in the log. */
  logFailure?: string;
  /** The log still cannot be written, so it does not name its last gap. */
  logStopped?: boolean;
  /** With `relay`: for each port that listens in the sandbox, the one on loopback that leads to it. */
  relayed?: Record<string, number>;
}

/** All that a later pi needs. It can be stored as JSON. */
export interface Detached {
  keeper: Identity;
  log: string;
}

export const statusPath = (log: string): string => `${log}.json`;
const markOf = (log: string): string => `d${createHash("sha256").update(log).digest("hex").slice(0, 16)}.`;

export interface Waiting {
  detached: Detached;
  /** Starts the command. Record it first: if pi dies before this call, the keeper ends and nothing has run. */
  begin(): Promise<void>;
}

/** The command's stdin stays open and silent, because several dev servers quit when it closes. */
export async function startDetached(dock: Dock, launch: DetachedLaunch): Promise<Waiting> {
  if (process.platform === "win32") throw new Error("Running servers needs Linux or macOS. On Windows, use WSL.");
  dock.closing.throwIfAborted();
  mkdirSync(dirname(launch.log), { recursive: true, mode: 0o700 });
  const { program, args, env } = SCRIPT_RUNNER;
  const child = spawn(program, [...args, fileURLToPath(new URL("./keeper.mjs", import.meta.url))], {
    cwd: "/",
    env: { PATH: process.env.PATH, ...env },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(child, "spawn");
  child.unref();
  const keeper = identify(child.pid as number);
  if (!keeper) throw new Error(`${program} could not run the server's keeper. Restart pi, and try again.`);
  const secrets = [...new Set(secretGuard(dock, launch.cwd).values.flatMap(({ value }) => spellingsOf(value)))];
  const orders: KeeperInput = {
    ...launch,
    env: unattended(launch.env),
    mark: markOf(launch.log),
    cap: DETACHED_LOG_CAP,
    secrets,
    mask: MASK,
    status: statusPath(launch.log),
  };
  child.stdin.on("error", () => {});
  return {
    detached: { keeper, log: launch.log },
    begin: () => finished(child.stdin.end(JSON.stringify(orders)), { readable: false }),
  };
}

export function statusOf({ log }: Detached): Status {
  try {
    return JSON.parse(readFileSync(statusPath(log), "utf8"));
  } catch {
    // The keeper has not written it yet, or it has expired.
    return { dropped: 0 };
  }
}

/**
 * A command whose keeper was killed still counts as running. While it lives, its session id keeps the keeper's pid from
 * being reused.
 */
export function isRunning(detached: Detached): boolean {
  if (isAlive(detached.keeper)) return true;
  const { command } = statusOf(detached);
  return command !== undefined && isAlive(command);
}

const rootsOf = ({ keeper, log }: Detached): Root[] => [keeper.pid, markOf(log)];

export function pidsOf(detached: Detached): number[] {
  return isRunning(detached) ? treeMembers(rootsOf(detached)).map(({ pid }) => pid) : [];
}

/** Ends the whole tree: TERM, then KILL after `SERVER_GRACE_MS`. */
export async function stopDetached(detached: Detached): Promise<{ killed: boolean }> {
  const pids = pidsOf(detached);
  if (pids.includes(process.pid)) throw new Error("This pi runs inside that server. Stop it from another pi.");
  if (pids.length === 0) return { killed: false };
  const { killed } = await endTrees(rootsOf(detached), SERVER_GRACE_MS);
  return { killed: killed.some((pid) => pid !== detached.keeper.pid) };
}
