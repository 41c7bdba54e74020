import { shortPath } from "../../lib/base/paths.ts";
import { oneLine } from "../../lib/base/text.ts";
import { isAnothers } from "../../lib/domain/dev/project.ts";
import { allServers, type Server } from "../../lib/domain/dev/servers.ts";
import type { Listener } from "../../lib/domain/ports/listener.ts";
import { listeners } from "../../lib/domain/ports/listeners.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { pidsOf } from "../../lib/work/process/detached.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";

const MAX_ROWS = 200;

export interface Filter {
  port?: number;
  pid?: number;
}

/** Their command lines are masked. */
export async function findListeners(dock: Dock, { port, pid }: Filter): Promise<Listener[]> {
  const found = (await listeners(pid ? [pid] : undefined)).filter((it) => !port || it.port === port);
  return secretGuard(dock).maskAll(found);
}

export function noListenerMessage({ port, pid }: Filter): string {
  const where = port ? `port ${port}` : "any TCP port";
  return pid ? `Process ${pid} does not listen on ${where}.` : `Nothing listens on ${where}.`;
}

/** The dev server that each process belongs to. */
export async function serversByPid(): Promise<Map<number | undefined, Server>> {
  return new Map((await allServers()).flatMap((server) => pidsOf(server).map((pid) => [pid, server] as const)));
}

/** An entry for each port and process, in short lines that read well on a narrow screen. */
export async function table(found: Listener[], here: string): Promise<string> {
  const servers = await serversByPid();
  const rows = [...Map.groupBy(found, ({ port, pid }) => `${port} ${pid}`).values()].map((sockets) => {
    const { port, pid, command, cwd } = sockets[0] as Listener;
    const addresses = [...new Set(sockets.map(({ address }) => address))].join(", ");
    const server = servers.get(pid);
    const whose = server && isAnothers(server, here) ? " of another project" : "";
    const role = pid === process.pid ? "  this pi" : server ? `  dev server ${server.name}${whose}` : "";
    const head = `${String(port).padEnd(5)}  ${pid ? `pid ${pid}` : "owner not visible"}  ${addresses}${role}`;
    const details = [command, cwd && `in ${shortPath(cwd)}`].flatMap((text) => (text ? `       ${oneLine(text)}` : []));
    return [head, ...details].join("\n");
  });
  const rest = rows.length > MAX_ROWS ? [`${rows.length - MAX_ROWS} more; ask for one port.`] : [];
  return [...rows.slice(0, MAX_ROWS), ...rest].join("\n");
}
