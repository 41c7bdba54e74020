// Servers as entries of `/ps`.

import { shortPath } from "../../lib/base/paths.ts";
import { allServers, howEnded, type Server } from "../../lib/domain/dev/servers.ts";
import { stopServer } from "../../lib/domain/dev/stop.ts";
import { addressOf, urlOf } from "../../lib/domain/dev/url.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say, showError } from "../../lib/ui/presenter.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Item } from "../../lib/work/activity/item.ts";
import { isRunning } from "../../lib/work/process/detached.ts";

const WATCH_MS = 1000;
const NO_URL = "not listening";

function itemFor(dock: Dock, server: Server, url = NO_URL): Item {
  return {
    kind: "server",
    source: "dev",
    id: server.name,
    title: server.name,
    detail: url,
    startedAt: server.startedAt,
    info: { Command: server.command, Folder: shortPath(server.cwd) },
    logs: { output: server.log },
    stop: () => {
      stopServer(server).then(
        (warning) => {
          untrack(dock, server);
          return warning && !dock.closing.aborted ? say(dock.ctx, warning, "warning") : undefined;
        },
        (error) => showError(dock, error),
      );
    },
  };
}

/** For each server of this conversation, by its log, the function that takes it off the list. */
function tracked(dock: Dock): Map<string, () => void> {
  return dock.service("dev-servers", () => new Map());
}

/** Lists a server in this conversation until either ends. The end of the conversation does not stop the server. */
export function track(dock: Dock, server: Server): void {
  if (dock.closing.aborted) return;
  const item = activityOf(dock).add(itemFor(dock, server));
  let settled = false;
  let ticks = 0;
  const look = async (): Promise<void> => {
    if (!isRunning(server)) {
      forget();
      return announceEnd(dock, server);
    }
    // Finding the address reads the process table, so it is done ever more rarely.
    if (settled || !Number.isInteger(Math.sqrt(++ticks))) return;
    const address = await addressOf(server).catch(() => undefined);
    item.detail = address?.url ?? NO_URL;
    settled = address?.confirmed ?? false;
  };
  const timer = setInterval(look, WATCH_MS).unref();
  const forget = (): void => {
    clearInterval(timer);
    dock.closing.removeEventListener("abort", forget);
    tracked(dock).delete(server.log);
    activityOf(dock).remove(item);
  };
  dock.closing.addEventListener("abort", forget);
  tracked(dock).set(server.log, forget);
}

/** Tells the user of an end that nobody asked for. An unreadable record is left for the next `dev` call to report. */
async function announceEnd(dock: Dock, { log }: Server): Promise<void> {
  const server = (await allServers().catch(() => [])).find((it) => it.log === log);
  if (!server || server.stopped || dock.closing.aborted || !dock.ctx.hasUI) return;
  await say(dock.ctx, `The dev server ${server.name} ${howEnded(server)}. Log: ${shortPath(log)}`, "warning");
}

export function untrack(dock: Dock, server: Server): void {
  tracked(dock).get(server.log)?.();
}

export function showUrl(dock: Dock, server: Server, url: string): void {
  for (const item of activityOf(dock).list()) if (item.logs?.output === server.log) item.detail = url;
}

/** The live servers that this conversation did not start. */
export async function serversStartedElsewhere(dock: Dock): Promise<Item[]> {
  const others = (await allServers()).filter((it) => !tracked(dock).has(it.log) && isRunning(it));
  return Promise.all(others.map(async (server) => itemFor(dock, server, await urlOf(server))));
}
