// Shows this worktree's servers in the widget and has their errors told to the model, whichever pi started them.
import { tryLstat } from "../../lib/base/paths.ts";
import { logPosition } from "../../lib/domain/dev/log.ts";
import { followLog } from "../../lib/domain/dev/new-errors.ts";
import { allServers, type Server, worktreeOf } from "../../lib/domain/dev/servers.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { isRunning, statusOf } from "../../lib/work/process/detached.ts";
import { trackFound } from "./items.ts";
import { loadViteUpdates } from "./vite-updates.ts";

/** Takes up the servers that this conversation did not start, from where their logs stand now. */
export async function followServers(dock: Dock): Promise<void> {
  const record = dock.service("dev-record", () => ({ version: "" }));
  const stats = tryLstat(dataPath("drydock", "dev-servers.json"));
  const version = `${stats?.ino} ${stats?.mtimeMs}`;
  if (version === record.version) return;
  record.version = version;
  const worktree = worktreeOf(dock.ctx.cwd);
  // An unreadable record is left for the next `dev` call to report.
  for (const server of await allServers().catch(() => [])) {
    if (![server.worktree, server.origin].includes(worktree) || !isRunning(server)) continue;
    if (server.worktree === worktree) followServer(dock, server, logPosition(server));
    await trackFound(dock, server);
  }
}

export function followServer(dock: Dock, server: Server, from: number): void {
  loadViteUpdates(dock, server);
  followLog(dock, {
    name: `the dev server ${server.name}`,
    path: server.log,
    folder: server.cwd,
    from,
    dropped: () => statusOf(server).dropped,
    state: () => (isRunning(server) ? "running" : "ended"),
  });
}
