// The keeper's half of the way into a server that has no network: a port on loopback for each of the server's.
import { once } from "node:events";
import { createServer, Socket } from "node:net";

/** @import { ChildProcess } from "node:child_process" */
/** @import { AddressInfo, Server } from "node:net" */

const MAX_PORTS = 32;
const MAX_CONNECTIONS = 1024;

/**
 * `onChange` gets the port outside for each port inside. It is the same number, unless that is taken.
 * @param {ChildProcess} child
 * @param {(ports: Record<string, number>) => void} onChange
 * @returns {void}
 */
export function relayPorts(child, onChange) {
  /** @type {Map<number, Socket>} */
  const waiting = new Map();
  /** @type {Map<number, Server[]>} */
  const open = new Map();
  /** @type {Record<string, number>} */
  const outside = {};
  let ids = 0;
  let updating = Promise.resolve();

  /** @type {(port: number, at: number, host: string) => Promise<Server>} */
  async function listen(port, at, host) {
    const server = createServer({ allowHalfOpen: true }, (client) => {
      const id = ++ids;
      waiting.set(id, client);
      client.on("error", () => {}).on("close", () => waiting.delete(id));
      child.send({ id, port }, (error) => error && client.destroy());
    });
    server.maxConnections = MAX_CONNECTIONS;
    await once(server.listen(at, host), "listening");
    return server.on("error", () => {});
  }

  /** @type {(port: number, at: number) => Promise<Server[]>} `localhost` may mean either address. */
  async function listenOnBoth(port, at) {
    const first = await listen(port, at, "127.0.0.1");
    try {
      return [first, await listen(port, portOf(first), "::1")];
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EADDRINUSE") return [first];
      first.close();
      throw error;
    }
  }

  /** @type {(ports: number[]) => Promise<void>} */
  async function update(ports) {
    for (const [port, servers] of open) {
      if (ports.includes(port)) continue;
      for (const server of servers) server.close();
      open.delete(port);
    }
    for (const port of ports.filter((it) => !open.has(it))) {
      // A server that restarts itself gets the port that it had.
      const servers = await listenOnBoth(port, outside[port] ?? port)
        .catch(() => listenOnBoth(port, 0))
        .catch(() => []);
      if (!servers[0]) continue;
      open.set(port, servers);
      outside[port] = portOf(servers[0]);
    }
    onChange(Object.fromEntries(Object.entries(outside).filter(([port]) => open.has(Number(port)))));
  }

  child.on("message", (/** @type {{ id?: number, ports?: unknown } | null} */ message, socket) => {
    if (Array.isArray(message?.ports)) {
      const ports = message.ports.filter(Number.isInteger).slice(0, MAX_PORTS);
      updating = updating.then(() => update(ports));
      return;
    }
    const client = waiting.get(message?.id ?? 0);
    waiting.delete(message?.id ?? 0);
    if (client && socket instanceof Socket) return join(client, socket);
    client?.destroy();
    if (socket instanceof Socket) socket.destroy();
  });
  child.on("disconnect", () => {
    for (const client of waiting.values()) client.destroy();
    updating = updating.then(() => update([]));
  });
}

/** @type {(server: Server) => number} */
const portOf = (server) => /** @type {AddressInfo} */ (server.address()).port;

/** @type {(one: Socket, other: Socket) => void} Passes each one's bytes, end and failure to the other. */
export function join(one, other) {
  for (const [from, to] of /** @type {const} */ ([
    [one, other],
    [other, one],
  ])) {
    from.allowHalfOpen = true;
    from.setNoDelay().on("error", () => to.destroy());
    from.on("close", () => to.end()).pipe(to);
  }
}
