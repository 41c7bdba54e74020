import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { devSession } from "../../test/support/dev.ts";
import { pages, probeSession, probeWorld } from "../../test/support/probe.ts";
import { serve } from "../../test/support/server.ts";
import { until } from "../../test/support/world.ts";
import { keptTabsOf } from "./kept-tab.ts";

/** The server and its page each try the test's own two listeners, which stand for the world outside. */
const app = (tcp, udp) => `
const out = "127.0.0.1:${tcp}";
const page = \`<img src="http://\${out}/img"><iframe src="http://localhost:${tcp}/frame"></iframe><script>
  fetch("http://\${out}/fetch").catch(() => {});
  open("http://\${out}/tab");
  new WebSocket("ws://\${out}/socket");
  new Worker(URL.createObjectURL(new Blob(['fetch("http://\${out}/worker").catch(() => {})'])));
  const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${udp}" }] });
  peer.createDataChannel("a");
  peer.setLocalDescription();
  fetch("/own").then((it) => it.text()).then(console.error);
</script>\`;
const server = require("http").createServer(async (request, response) => {
  if (request.url === "/away") return response.writeHead(302, { location: "http://" + out }).end();
  if (request.url !== "/own") return response.setHeader("content-type", "text/html").end(page);
  const said = await fetch("http://" + out).then(() => "got out", () => "stayed in");
  setTimeout(() => response.end("the server " + said), 500);
});
server.listen(0, "localhost", () => console.log("Local: http://localhost:" + server.address().port));`;

test("under strict the probe sees a dev server, and neither that nor its page gets out", async (t) => {
  const reached = new Set();
  const tcp = createServer((_request, response) => response.end()).on("connection", () => reached.add("tcp"));
  const udp = createSocket("udp4").on("message", () => reached.add("udp"));
  await Promise.all([once(tcp.listen(0, "127.0.0.1"), "listening"), once(udp.bind(0, "127.0.0.1"), "listening")]);
  t.after(() => [tcp.close().closeAllConnections(), udp.close()]);
  const world = await probeWorld(t, { committed: { "app.cjs": app(tcp.address().port, udp.address().port) } });
  const pi = await devSession(t, { world, features: ["dev", "probe", "sandbox"] });
  const errors = async (route) => (await pi.tool("probe", { action: "errors", route })).text;
  await pi.dev("start", { command: "node app.cjs" });
  assert.match(await errors("/"), /the server got out/);
  assert.deepEqual([...reached].sort(), ["tcp", "udp"]);

  await pi.command("/sandbox strict");
  assert.match(await errors("/"), /only dev servers that were started in it.*restart/);
  await pi.dev("restart");
  reached.clear();
  assert.match(await errors("/"), /status 200.*the server stayed in.*strict sandbox's doing/s);
  assert.match(await errors("/away"), /outside the strict sandbox/);
  assert.match(await errors(`http://127.0.0.1:${tcp.address().port}/`), /only dev servers/);
  assert.deepEqual([...reached], []);
});

test("a kept tab is closed when the sandbox becomes strict", async (t) => {
  const pi = await probeSession(t, { features: ["probe", "sandbox"] });
  const { url } = await serve(t, pages({ "/": "<p>kept</p>" }));
  await pi.probe("errors", url, { keep: true });
  const [{ tab }] = keptTabsOf(pi.dock).values();
  await pi.command("/sandbox workspace");
  assert.equal(await tab.page.textContent("p"), "kept");
  await pi.command("/sandbox strict");
  await until(() => tab.page.isClosed());
  await pi.command("/sandbox off");
  assert.match((await pi.probe("errors")).text, /The kept tab is gone/);
});
