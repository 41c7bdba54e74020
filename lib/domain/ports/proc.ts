import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { SocketAddress } from "node:net";
import { endianness } from "node:os";
import type { Listener } from "./listener.ts";

const LISTEN = "0A";

/** The listening sockets in the text of /proc/net/tcp or tcp6. */
export function parseProcNet(table: string): (Listener & { inode: string })[] {
  return table.split("\n").flatMap((row) => {
    const fields = row.trim().split(/\s+/);
    if (fields[3] !== LISTEN) return [];
    const [address = "", port = ""] = `${fields[1]}`.split(":");
    return [{ port: Number.parseInt(port, 16), address: decodeAddress(address), inode: `${fields[9]}` }];
  });
}

/** The kernel prints each 32-bit word in the machine's byte order. */
function decodeAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  if (bytes.length === 4) return bytes.join(".");
  const full = bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
  return new SocketAddress({ address: full, family: "ipv6" }).address.replace(/^::ffff:(?=.*\.)/, "");
}

/** Processes end while we look, and other users' cannot be read. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function fromProc(pids?: number[]): Listener[] {
  // tcp6 is missing where IPv6 is off.
  const tables = [readFileSync("/proc/net/tcp", "latin1"), attempt(() => readFileSync("/proc/net/tcp6", "latin1"))];
  // A server in the strict sandbox has a network, and so tables, of its own.
  const networkOf = (pid: number): string | undefined => attempt(() => readlinkSync(`/proc/${pid}/ns/net`));
  const networks = new Map(pids?.map((pid) => [networkOf(pid), pid]));
  networks.delete(networkOf(process.pid));
  for (const pid of networks.values()) {
    tables.push(...["tcp", "tcp6"].map((name) => attempt(() => readFileSync(`/proc/${pid}/net/${name}`, "latin1"))));
  }
  const sockets = new Map(parseProcNet(tables.join("\n")).map(({ inode, ...socket }) => [`socket:[${inode}]`, socket]));
  const unowned = new Set(pids ? [] : sockets.values());
  const owned = (pids ?? readdirSync("/proc").map(Number).filter(Number.isInteger)).flatMap((pid) => {
    const fds = attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
    const held = new Set(
      fds.flatMap((fd) => sockets.get(attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? "") ?? []),
    );
    if (held.size === 0) return [];
    for (const socket of held) unowned.delete(socket);
    const command = attempt(() => commandLine(readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")));
    const cwd = attempt(() => readlinkSync(`/proc/${pid}/cwd`));
    return [...held].map((socket) => ({ ...socket, pid, command, cwd }));
  });
  return [...owned, ...unowned];
}

/** A long option's value is quoted as a shell would need it, so that the guard for secrets sees where a password ends. */
function commandLine(args: string[]): string {
  const quoted = args.map((arg, at) => {
    const name = /^--[\w-]+=/.exec(arg)?.[0] ?? "";
    const value = arg.slice(name.length);
    if (!(name || /^--[\w-]+$/.test(args[at - 1] ?? "")) || !/[\s"'`,;&<>()\\]/.test(value)) return arg;
    return value.includes("'") ? `${name}"${value}"` : `${name}'${value}'`;
  });
  return quoted.join(" ").trim();
}
