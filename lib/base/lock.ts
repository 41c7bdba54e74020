// A lock on a path and all that lies under it, across processes.
//
// Whoever wants it puts an empty ticket in a shared folder, and then lists the folder. If a living process has a ticket
// for the same path, or for one above or below it, the newcomer withdraws and tries again. Of two that come at once, at
// least one sees the other. No two tickets share a name, so removing a dead process's ticket cannot free a living one's
// lock. An empty file takes no block, so this works on a full disk.
import { createHash } from "node:crypto";
import { closeSync, mkdirSync, openSync, readdirSync, rmdirSync, rmSync, utimesSync } from "node:fs";
import { join, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newOwnerTag, ownerIsGone, UNTOUCHED_MS } from "./owner.ts";
import { tryLstat } from "./paths.ts";

const WAIT_MINUTES = 5;
/** Deeper paths share the lock of their folder at this depth, which keeps a ticket's name short enough. */
const MAX_DEPTH = 30;

/** A short hash for each part of the path, so that a folder's key is the start of the keys of all that is in it. */
function keyOf(path: string): string {
  const parts = path.split(sep).filter(Boolean).slice(0, MAX_DEPTH);
  return parts.map((part) => createHash("sha256").update(part).digest("hex").slice(0, 6)).join("");
}

function putTicket(folder: string, name: string): void {
  for (let tries = 1; ; tries++) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      closeSync(openSync(join(folder, name), "w", 0o600));
      return;
    } catch (error) {
      // The last holder removes the folder, and may have done so just now.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT" || tries === 20) throw error;
    }
  }
}

function rivalTicket(folder: string, own: string, key: string): string | undefined {
  return readdirSync(folder).find((name) => {
    const [tag = "", other] = name.split("_");
    if (name === own || other === undefined || !(key.startsWith(other) || other.startsWith(key))) return false;
    if (!ownerIsGone(tag, () => tryLstat(join(folder, name))?.mtimeMs ?? Date.now())) return true;
    rmSync(join(folder, name), { force: true });
    return false;
  });
}

function ignoringErrors(action: () => void): void {
  try {
    action();
  } catch {}
}

/** Waits for the lock on a real, absolute path, and gives the function that frees it. A holder must not ask again. */
export async function lockPath(folder: string, path: string, signal?: AbortSignal): Promise<() => void> {
  const key = keyOf(path);
  const name = `${newOwnerTag()}_${key}`;
  const ticket = join(folder, name);
  const deadline = performance.now() + WAIT_MINUTES * 60_000;
  for (let tries = 1; ; tries++) {
    putTicket(folder, name);
    let rival: string | undefined = name;
    try {
      rival = rivalTicket(folder, name, key);
    } finally {
      if (rival) rmSync(ticket, { force: true });
    }
    if (!rival) break;
    if (performance.now() > deadline) {
      const holder = `Process ${Number.parseInt(rival, 10)} has kept ${path} locked for ${WAIT_MINUTES} minutes.`;
      throw new Error(`${holder} Let it finish, or end it. If it is not a pi, delete ${join(folder, rival)}.`);
    }
    await sleep(1 + Math.random() * Math.min(tries * 2, 40), undefined, { signal });
  }
  const touch = (): void => ignoringErrors(() => utimesSync(ticket, new Date(), new Date()));
  const timer = setInterval(touch, UNTOUCHED_MS / 12).unref();
  return () => {
    clearInterval(timer);
    ignoringErrors(() => {
      rmSync(ticket);
      rmdirSync(folder);
    });
  };
}
