// The record of servers outlasts them, so a start of pi loads the rest of this feature only while one is running.
import { readFileSync } from "node:fs";
import { lazy } from "../../lib/base/lazy.ts";
import type { Server } from "../../lib/domain/dev/servers.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";

export async function takeUpServers(dock: Dock): Promise<void> {
  if (recorded().some(mayBeRunning)) await (await lazy(() => import("./follow.ts"))).followServers(dock);
}

function recorded(): Server[] {
  try {
    return [...JSON.parse(readFileSync(dataPath("drydock", "dev-servers.json"), "utf8")).servers];
  } catch {
    // An unreadable record is left for the next `dev` call to report.
    return [];
  }
}

/** Signal 0 sends nothing. The keeper's group holds the command too, so this sees one whose keeper was killed. */
function mayBeRunning(server: Server): boolean {
  try {
    return !server.stopped && process.kill(-server.keeper.pid, 0);
  } catch {
    return false;
  }
}
