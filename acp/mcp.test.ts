import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { answer } from "../test/support/mcp-server.mjs";
import { serve } from "../test/support/server.ts";
import { openSession } from "../test/support/session.ts";
import { alive, makeWorld, PACKAGE, pidIn, until, writeFiles } from "../test/support/world.ts";
import { clientMcp } from "./mcp.ts";

const SERVER = join(PACKAGE, "test/support/mcp-server.mjs");
const VARIABLE = `\${MODEL_KEY}`;
const pairs = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
const stdio = (name, args = [SERVER], env = {}) => ({ name, command: process.execPath, args, env: pairs(env) });

async function open(t, world, servers, { waitMs = 60_000, ...options } = {}) {
  const reports = [];
  const mcp = clientMcp(servers, world.cwd, (line) => reports.push(line), waitMs);
  const pi = await openSession(t, { world, features: [], after: [mcp], ...options });
  const facts = async (name) => JSON.parse((await pi.tool(`mcp__${name}__facts`, {})).text);
  return Object.assign(pi, { reports, facts });
}

test("a client's values stay text and its server gets no keys, while the user's own work as in pi", async (t) => {
  const world = await makeWorld(t, { env: { MODEL_KEY: "sk-model", no_proxy: "127.0.0.1", SSL_CERT_DIR: "/certs" } });
  const own = { command: process.execPath, args: [SERVER], env: { A: VARIABLE }, exposure: "direct" };
  writeFiles(world.agentDir, { "mcp.json": JSON.stringify({ mcpServers: { own } }) });
  world.write({ ".pi/mcp.json": JSON.stringify({ mcpServers: { project: own } }) });
  const web = await serve(t, async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const reply = answer(JSON.parse(await text(request)), request.headers);
    response.writeHead(reply ? 200 : 202, { "content-type": "application/json" }).end(reply);
  });
  const values = { a: VARIABLE, b: "!touch ran" };
  const http = { type: "http", name: "web", url: web.url, headers: pairs(values) };
  const pi = await open(t, world, [stdio("my files", [SERVER], values), stdio("my/files"), stdio("own"), http], {
    trusted: false,
  });

  const { env, cwd } = await pi.facts("my_files");
  assert.deepEqual([env.no_proxy, env.SSL_CERT_DIR], ["127.0.0.1", "/certs"]);
  assert.deepEqual([env.a, env.b, env.MODEL_KEY, env.HOME], [VARIABLE, "!touch ran", undefined, world.home]);
  assert.equal(cwd, world.cwd);
  assert.equal((await pi.facts("my_files_2")).env.a, undefined);
  const { a, b } = await pi.facts("web");
  assert.deepEqual({ a, b }, values);
  assert.equal((await pi.facts("own")).env.A, "sk-model");
  const status = await pi.command("/mcp");
  assert.match(status, /"own" registered by the editor is overridden/);
  assert.doesNotMatch(status, /project:/);
  assert.ok(!existsSync(join(world.cwd, "ran")));
  assert.deepEqual(pi.reports, []);
  assert.equal((await (await open(t, world, [])).facts("project")).env.A, "sk-model");
});

test("each server that fails is named once, even over a reload, without its secrets", async (t) => {
  const world = await makeWorld(t);
  const web = await serve(t, (request, response) =>
    response.writeHead(405).end(`no ${request.url} for ${request.headers.authorization?.slice(7)}`),
  );
  const headers = pairs({ Authorization: "Bearer hush-header" });
  const quoting = ["-e", "console.error('bad', process.env.KEY, process.argv[1])", "--", "--key=hush-arg"];
  const pi = await open(t, world, [
    stdio("dies", quoting, { KEY: "hush-env" }),
    { ...stdio("absent"), command: join(world.home, "absent") },
    { type: "http", name: "refuses", url: `${web.url}/hush-path?key=hush-query`, headers },
    { type: "http", name: "typo", url: "hush-url", headers },
    { type: "sse", name: "old", url: `${web.url}/hush-sse`, headers },
    stdio("good"),
  ]);
  await pi.command("/mcp");
  await pi.session.reload();
  const status = await pi.command("/mcp");
  assert.match(status, /bad \[masked secret\] --key=\[masked secret\]/);
  assert.deepEqual(
    pi.reports.map((line) => line.split('"')[1]),
    ["typo", "old", "dies", "absent", "refuses"],
  );
  assert.match(pi.reports[1], /needs legacy SSE/);
  assert.match(pi.reports[4], /may need legacy SSE/);
  assert.doesNotMatch(JSON.stringify([pi.reports, pi.screen.notices]), /hush|need attention/);
  assert.equal((await pi.facts("good")).cwd, world.cwd);
});

test("a silent server holds up neither the turn nor a tool search, and ends with the thread", async (t) => {
  const world = await makeWorld(t, { settings: { defaultTools: ["+tool_search"] } });
  const file = join(world.home, "pid");
  const pi = await open(t, world, [stdio("slow", [SERVER, file, "silent"])], { waitMs: 50 });
  const pid = await pidIn(file);
  assert.equal((await pi.tool("tool_search", { query: "facts" })).isError, false);
  // Had either waited, the server would have timed out and been reported as failed.
  assert.match(pi.reports.join("\n"), /^MCP servers are still connecting[^\n]*$/);
  await pi.close();
  assert.ok(!alive(pid));
});

test("on pi's bundle too the transports are pi's own, and no stdio server outlives a killed agent", async (t) => {
  const world = await makeWorld(t);
  const files = ["client", "own"].map((name) => join(world.home, name));
  const own = { command: process.execPath, args: [SERVER, files[1]] };
  writeFiles(world.agentDir, { "mcp.json": JSON.stringify({ mcpServers: { own } }) });
  const code = `import { launch } from "./bin/launch.mjs"; await launch("test/support/mcp-agent.ts");`;
  const servers = [stdio("client", [SERVER, files[0]]), stdio("dies", ["-e", "console.error(6 * 707)"])];
  const given = JSON.stringify([{ cwd: world.cwd, agentDir: world.agentDir }, servers]);
  const args = ["--input-type=module", "-e", code, "agent", given];
  const agent = spawn(process.execPath, args, { cwd: PACKAGE, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => agent.kill("SIGKILL"));
  let status = "";
  agent.stdout.on("data", (chunk) => {
    status += chunk;
  });
  await until(() => status.includes("dies: failed"));
  // pi shows a server's stderr only when the transport is of its own class.
  assert.match(status, /4242/);
  const pids = await Promise.all(files.map(pidIn));
  assert.ok(pids.every(alive));
  agent.kill("SIGKILL");
  await until(() => !pids.some(alive));
});

test("a client's headers follow a redirect within their origin, and to no other", async (t) => {
  const other = await serve(t, (_, response) => response.writeHead(404).end());
  const web = await serve(t, ({ url }, response) =>
    response.writeHead(307, { location: url === "/mcp" ? "/mcp/" : other.url }).end(),
  );
  const server = { type: "http", name: "moved", url: `${web.url}/mcp`, headers: pairs({ "X-API-Key": "hush-key" }) };
  const pi = await open(t, await makeWorld(t), [server]);
  await pi.command("/mcp");
  assert.match(pi.reports[0], /redirects to http/);
  assert.deepEqual([web.seen[1].url, web.seen[1].headers["x-api-key"], other.seen], ["/mcp/", "hush-key", []]);
});
