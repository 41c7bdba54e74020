// Where a server can be reached. Its sockets say which ports are real; its output says which one is meant.
import { lookup } from "node:dns/promises";
import { pidsOf, statusOf } from "../../work/process/detached.ts";
import type { Listener } from "../ports/listener.ts";
import { listeners } from "../ports/listeners.ts";
import { readLog } from "./log.ts";
import type { Server } from "./servers.ts";
import { speaksTls } from "./tls.ts";

export interface Address {
  url: string;
  port: number;
  /** The server printed this port, or it is the expected one. Otherwise it may be a helper's. */
  confirmed: boolean;
}

const LOCAL_URL = /\bhttps?:\/\/(?:(?:[\w-]+\.)*localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+(?:\/[^\s"'<>)│┃║]*)?/g;
const PORT = /(?:\bport(?:\(s\))?\W{0,3}|:|\bon )(\d{2,5})\b/gi;
const DEBUGGER = /Debugger listening on ws:\/\/\S+:(\d+)/g;
const ANNOUNCEMENT = /\b(?:local|listening|running|serving|started|ready)\b/i;

/** Nothing while the server does not listen. */
export async function addressOf(server: Server): Promise<Address | undefined> {
  const pids = pidsOf(server);
  const { relayed } = statusOf(server);
  if (relayed) return pids.length > 0 ? relayedAddress(server, relayed) : undefined;
  const own = await listeners(pids);
  if (server.port && pids.length > 0 && !own.some(({ port }) => port === server.port)) {
    // A container's port is held by its engine, outside the server's tree.
    const engine = ({ pid, command = "" }: Listener): boolean => !pid || /^\S*(docker|podman|rootless)/i.test(command);
    own.push(...(await listeners()).filter((it) => it.port === server.port && engine(it)));
  }
  return addressAmong(own, server);
}

/** A server in the strict sandbox prints its own port, and is reached at its keeper's. */
async function relayedAddress(server: Server, relayed: Record<string, number>): Promise<Address | undefined> {
  const own = Object.keys(relayed).map((port) => ({ port: Number(port), address: "127.0.0.1" }));
  const address = await addressAmong(own, server, relayed);
  if (!address) return undefined;
  const port = relayed[address.port] as number;
  return { ...address, port, url: Object.assign(new URL(address.url), { port }).href };
}

async function addressAmong(
  own: Listener[],
  server: Server,
  relayed?: Record<string, number>,
): Promise<Address | undefined> {
  if (own.length === 0) return undefined;
  // If the log was removed, the address is chosen from the open ports alone.
  const log = await readLog(server).catch(() => undefined);
  return chooseAddress(own, log?.lines.map(({ text }) => text) ?? [], server.port, (host, port) =>
    speaksTls(server.log, host, relayed?.[port] ?? port),
  );
}

export async function urlOf(server: Server): Promise<string | undefined> {
  return (await addressOf(server))?.url;
}

export async function chooseAddress(
  own: Listener[],
  output: string[],
  expected?: number,
  isTls?: (host: string, port: number) => Promise<boolean>,
): Promise<Address | undefined> {
  const mentions = output.filter((line) => line.includes("://"));
  const debuggers = [...mentions.join("\n").matchAll(DEBUGGER)].map(([, port]) => Number(port));
  const ports = own.map(({ port }) => port).filter((port) => !debuggers.includes(port));
  const printed = [...mentions.filter((line) => ANNOUNCEMENT.test(line)), ...mentions]
    .flatMap((line) => line.match(LOCAL_URL) ?? [])
    .flatMap((text) => URL.parse(text.replace(/[.,;:!]+$/, "")) ?? [])
    .filter((url) => ports.includes(Number(url.port)));
  const announcements = output.filter((line) => ANNOUNCEMENT.test(line));
  // An announced URL outranks a bare port, which outranks a URL that is only mentioned.
  const announced = [...announcements.filter((line) => line.includes("://")), ...announcements].flatMap((line) =>
    [...line.matchAll(PORT)].map(([, port]) => Number(port)),
  );
  const meant = [expected, ...announced, ...printed.map((url) => Number(url.port))].find((it) =>
    ports.includes(it ?? 0),
  );
  const port = meant ?? ports[0];
  if (port === undefined) return undefined;
  const addresses = own.filter((it) => it.port === port).map(({ address }) => address);
  const named = printed.find((it) => Number(it.port) === port);
  const host = (addresses[0] as string).replace(/^0\.0\.0\.0$/, "127.0.0.1").replace(/^::$/, "::1");
  const url = named ?? new URL(`${(await isTls?.(host, port)) ? "https" : "http"}://localhost:${port}`);
  if (!(await reaches(url.hostname, addresses))) url.hostname = hostFor(addresses[0] as string);
  return { url: url.href, port, confirmed: meant !== undefined };
}

/** `localhost` does not lead to `::1` on every machine, and `0.0.0.0` is no address to visit. */
async function reaches(host: string, addresses: string[]): Promise<boolean> {
  if (host === "0.0.0.0" || host === "[::]") return false;
  if (addresses.some((address) => address === "::" || address === "0.0.0.0")) return true;
  if (!host.endsWith("localhost")) return addresses.some((address) => hostFor(address) === host);
  const known = await lookup("localhost", { all: true }).catch(() => []);
  return known.some(({ address }) => addresses.includes(address));
}

function hostFor(address: string): string {
  if (address === "::" || address === "0.0.0.0") return "localhost";
  return address.includes(":") ? `[${address}]` : address;
}
