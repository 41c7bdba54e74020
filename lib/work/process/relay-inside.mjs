// Runs beside a server that has no network, in its sandbox. It tells the keeper which ports listen there, and hands it
// connections to them. Sockets only go out: one of the outer network could be aimed elsewhere by whoever held it.
import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";

const POLL_MS = 100;
const LISTENING = /^\s*\d+: \w+:(\w{4}) \w+:\w+ 0A /gm;

/** @type {(path: string) => string} */
function read(path) {
  try {
    return readFileSync(path, "latin1");
  } catch {
    // tcp6 is missing where IPv6 is off.
    return "";
  }
}

/** @type {(id: number, port: number, hosts: string[]) => void} */
function open(id, port, [host, ...others]) {
  if (!host) return void process.send?.({ id });
  const socket = connect({ port, host, allowHalfOpen: true });
  // Paused before it connects, it reads nothing that the keeper would then miss.
  socket.pause();
  socket.once("connect", () => process.send?.({ id }, socket));
  socket.once("error", () => open(id, port, others));
}

// A script that ends every `node` must not end this.
process.title = "drydock-relay";
process.on("message", (/** @type {{ id: number, port: number }} */ { id, port }) =>
  open(id, port, ["127.0.0.1", "::1"]),
);
process.on("disconnect", () => process.exit(0));

let told = "";
setInterval(() => {
  // The sandbox has its own processes, and the first is bubblewrap's.
  if (!readdirSync("/proc").some((name) => Number(name) > 1 && Number(name) !== process.pid)) process.exit(0);
  const rows = (read("/proc/net/tcp") + read("/proc/net/tcp6")).matchAll(LISTENING);
  const ports = [...new Set([...rows].map(([, hex = ""]) => Number.parseInt(hex, 16)))].sort((a, b) => a - b);
  if (ports.join() !== told) process.send?.({ ports });
  told = ports.join();
}, POLL_MS);
