// Servers as entries of `/ps`.

import { shortPath, tryLstat } from "../../lib/base/paths.ts";
import { isAnothers } from "../../lib/domain/dev/project.ts";
import { allServers, howEnded, type Server } from "../../lib/domain/dev/servers.ts";
import { stopServer } from "../../lib/domain/dev/stop.ts";
import { addressOf, urlOf } from "../../lib/domain/dev/url.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say, showError } from "../../lib/ui/presenter.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { historyOf } from "../../lib/work/activity/history.ts";
import type { Ending, Item } from "../../lib/work/activity/item.ts";
import { isRunning, statusOf, statusPath } from "../../lib/work/process/detached.ts";

const WATCH_MS = 1000;
const NO_URL = "not listening";
const UNKNOWN_END: Ending = { how: "ended", outcome: "stopped" };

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
    project: { folder: server.worktree, isAnother: isAnothers(server, dock.ctx.cwd) },
    stop: () => {
      stopServer(server).then(
        (warning) => {
          noteStop(dock, server);
          return warning && !dock.closing.aborted ? say(dock.ctx, warning, "warning") : undefined;
        },
        (error) => showError(dock, error),
      );
    },
  };
}

/** For each server in the widget, by its log, the function that takes it off. */
function tracked(dock: Dock): Map<string, (ending: Ending) => void> {
  return dock.service("dev-servers", () => new Map());
}

function endingOf(server: Server): Ending {
  const outcome = server.stopped ? "stopped" : statusOf(server).code === 0 ? "done" : "failed";
  return { how: howEnded(server), outcome };
}

/** Lists a server in this conversation until either ends. The end of the conversation does not stop the server. */
function track(dock: Dock, server: Server, url?: string): void {
  if (dock.closing.aborted || tracked(dock).has(server.log)) return;
  const item = activityOf(dock).add(itemFor(dock, server, url));
  let settled = false;
  let ticks = 0;
  const look = async (): Promise<void> => {
    if (!isRunning(server)) {
      clearInterval(timer);
      return noticeEnd(dock, server);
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
  tracked(dock).set(server.log, (ending) => {
    item.ending = ending;
    forget();
  });
}

/** Lists a server that was running already. */
export async function trackFound(dock: Dock, server: Server): Promise<void> {
  if (!tracked(dock).has(server.log)) track(dock, server, await urlOf(server).catch(() => undefined));
}

/** Lists a server that this conversation has just started. */
export function trackStarted(dock: Dock, server: Server): void {
  if (dock.closing.aborted) return;
  track(dock, server);
  historyOf(dock).begin(itemFor(dock, server));
}

/** Tells the user of an end that nobody asked for. An unreadable record is left for the next `dev` call to report. */
async function noticeEnd(dock: Dock, known: Server): Promise<void> {
  const server = (await allServers().catch(() => [])).find((it) => it.log === known.log);
  // Without its record, nothing says whether another pi stopped it to start it again.
  tracked(dock).get(known.log)?.(server ? endingOf(server) : UNKNOWN_END);
  if (!server || server.stopped || dock.closing.aborted || !dock.ctx.hasUI) return;
  await say(dock.ctx, `The dev server ${server.name} ${howEnded(server)}. Log: ${shortPath(server.log)}`, "warning");
}

/** Moves a server that has ended to the finished entries. */
export function untrack(dock: Dock, server: Server): void {
  tracked(dock).get(server.log)?.(endingOf(server));
}

/** Does that for a server that was stopped from here, whoever started it. */
export function noteStop(dock: Dock, server: Server): void {
  const stopped = { ...server, stopped: true };
  untrack(dock, stopped);
  if (!dock.closing.aborted) historyOf(dock).end(itemFor(dock, stopped), endingOf(stopped), Date.now());
}

/** Records how this conversation's servers ended while it was closed. */
function noteMissedEnds(dock: Dock, servers: Server[]): void {
  for (const item of historyOf(dock).unfinishedServers()) {
    const log = `${item.logs?.output}`;
    const server = servers.find((it) => it.log === log);
    if (tracked(dock).has(log) || (server && isRunning(server))) continue;
    const hasCode = server && statusOf(server).code !== undefined;
    const at = hasCode ? tryLstat(statusPath(log))?.mtimeMs : undefined;
    historyOf(dock).end(item, server ? endingOf(server) : UNKNOWN_END, at);
  }
}

export function showUrl(dock: Dock, server: Server, url: string): void {
  for (const item of activityOf(dock).list()) if (item.logs?.output === server.log) item.detail = url;
}

/** The live servers that are not in this conversation's widget. */
export async function serversStartedElsewhere(dock: Dock): Promise<Item[]> {
  const servers = await allServers();
  noteMissedEnds(dock, servers);
  const others = servers.filter((it) => !tracked(dock).has(it.log) && isRunning(it));
  return Promise.all(others.map(async (server) => itemFor(dock, server, await urlOf(server))));
}
