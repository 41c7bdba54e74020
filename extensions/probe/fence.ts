// Under the strict sandbox the browser reaches only the dev servers that have no network themselves. Every connection
// of it goes to a SOCKS proxy in pi, which knows no other address.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { hostOf } from "../../lib/base/address.ts";
import { runningServers } from "../../lib/domain/dev/servers.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { statusOf } from "../../lib/work/process/detached.ts";
import { join } from "../../lib/work/process/relay-outside.mjs";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";

const LOOPBACK = /^(([\w-]+\.)*localhost|127\.0\.0\.1|::1)$/;
/** For what would pass the proxy: DNS, and WebRTC's UDP, whose switch headless and full Chromium name differently. */
export const ONLY_PROXY = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];
const SOCKS = { version: 5, connect: 1, ipv4: 1, name: 3, granted: 0, refused: 2 };

export function isFenced(dock: Dock): boolean {
  return sandboxOf(dock).mode === "strict";
}

async function admits(cwd: string, host: string, port: number): Promise<boolean> {
  if (!LOOPBACK.test(host)) return false;
  return (await runningServers(cwd)).some((server) => Object.values(statusOf(server).relayed ?? {}).includes(port));
}

export function isInsideFence(cwd: string, url: URL): Promise<boolean> {
  return admits(cwd, hostOf(url), Number(url.port || (url.protocol === "https:" ? 443 : 80)));
}

/** The proxy's address. It starts on first use, and ends with the conversation. */
export function fenceOf(dock: Dock): Promise<string> {
  return dock.service("probe-fence", async () => {
    const { cwd } = dock.ctx;
    const server = createServer((client) => {
      client.unref().on("error", () => {});
      serve(client, cwd).catch(() => client.destroy());
    });
    await once(server.listen({ port: 0, host: "127.0.0.1", signal: dock.closing }).unref(), "listening");
    return `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
}

/** A client waits for each answer, so each of its two messages arrives alone. */
async function serve(client: Socket, cwd: string): Promise<void> {
  await once(client, "data");
  client.write(Buffer.from([SOCKS.version, 0]));
  const [request] = (await once(client, "data")) as [Buffer];
  client.pause();
  const [, command, , kind] = request;
  const address = request.subarray(4, -2);
  const host = kind === SOCKS.name ? address.subarray(1).toString() : kind === SOCKS.ipv4 ? address.join(".") : "";
  const port = request.readUInt16BE(request.length - 2);
  const reply = (code: number): Buffer => Buffer.from([SOCKS.version, code, 0, SOCKS.ipv4, 0, 0, 0, 0, 0, 0]);
  if (command !== SOCKS.connect || !(await admits(cwd, host, port)))
    return void client.resume().end(reply(SOCKS.refused));
  const server = connect(port, "127.0.0.1").unref();
  await once(server, "connect");
  client.write(reply(SOCKS.granted));
  join(client, server);
}
