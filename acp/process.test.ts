import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ACP, startEditor } from "../test/support/acp.ts";
import { terminalPi } from "../test/support/pi.ts";
import { alive, call, makeWorld, PACKAGE, pidIn, until, writeFiles } from "../test/support/world.ts";

const run = (env, ...args) => spawnSync(process.execPath, args, { env, encoding: "utf8", input: "" });
const pidsOf = (...args) => spawnSync("pgrep", args.map(String), { encoding: "utf8" }).stdout.match(/\d+/g);

test("it has a version and help, refuses other words, and says how to get pi", async (t) => {
  const world = await makeWorld(t);
  const { version } = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  assert.equal(run(world.env, ACP, "--version").stdout, `${version}\n`);
  assert.match(run(world.env, ACP, "--help").stdout, /--setup/);
  assert.partialDeepStrictEqual(run(world.env, ACP, "--approve"), { status: 2, stdout: "" });
  assert.match(run(world.env, ACP, "--setup").stderr, /needs a terminal/);
  const old = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "22.9.0" })';
  for (const program of [ACP, join(PACKAGE, "bin/pi-drydock-eval.mjs")]) {
    assert.match(run(world.env, "--import", old, program).stderr, /is Node 22\.9\.0, and 22\.19\.0 or later is needed/);
  }
  for (const part of ["bin", "lib/host", "package.json"]) {
    cpSync(join(PACKAGE, part), join(world.home, "alone", part), { recursive: true });
  }
  const { status, stdout, stderr } = run({ HOME: world.home }, join(world.home, "alone/bin/pi-drydock-acp.mjs"));
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /pi was not found.*npm install -g/);
});

test("with no model a thread needs a login, which --setup leads to, and which needs no restart", async (t) => {
  const world = await makeWorld(t);
  const models = JSON.parse(readFileSync(join(world.agentDir, "models.json"), "utf8"));
  renameSync(join(world.agentDir, "models.json"), join(world.home, "models.json"));
  assert.deepEqual((await startEditor(world)).about.authMethods, []);
  const editor = await startEditor(world, { capabilities: { auth: { terminal: true } } });
  assert.partialDeepStrictEqual(editor.about.authMethods, [{ type: "terminal", args: ["--setup"] }]);
  await assert.rejects(editor.open(), { code: -32000, message: /--setup/ });

  delete models.providers.scripted.apiKey;
  writeFiles(world.agentDir, { "models.json": JSON.stringify(models) });
  await assert.rejects(editor.open(), { code: -32000 });
  const terminal = await terminalPi(world, { program: ACP, args: ["--setup"], ready: /API key/ });
  terminal.press("Down", "Enter");
  await terminal.sees(/provider/i);
  terminal.type("scripted");
  await terminal.sees(/→ scripted/);
  terminal.press("Enter");
  await terminal.sees(/Enter .*key/i);
  terminal.enter("secret");
  await until(() => !alive(terminal.pid));
  assert.equal((await (await editor.open()).prompt("hi")).text, "ok");
  assert.equal(world.requests[0].headers.authorization, "Bearer secret");
});

test("stdout holds only the protocol, the log is private and capped, and bad messages get errors", async (t) => {
  const world = await makeWorld(t);
  writeFiles(world.agentDir, {
    "extensions/broken.ts": "export default (",
    "extensions/noisy.ts": `import { execSync } from "node:child_process"; import { writeSync } from "node:fs";
      export default () => {
        for (let i = 0; i < 400; i++) console.log("x".repeat(10000));
        console.log("logged"); writeSync(1, "raw\\n"); execSync("echo spawned; cat; echo said >&2", { stdio: "inherit" });
        Promise.reject(new Error("stray"));
      };`,
  });
  const editor = await startEditor(world);
  const thread = await editor.open();
  const huge = JSON.stringify({
    jsonrpc: "2.0",
    id: "big",
    method: "session/prompt",
    params: "x".repeat(33 * 2 ** 20),
  });
  editor.child.stdin.write(`{"cut off\n[]\n${huge}\n`);
  await assert.rejects(editor.request("session/prompt", { sessionId: 7 }), { code: -32602 });
  await assert.rejects(editor.request("no/such", {}), { code: -32601 });
  const errors = editor.wire.filter(({ error, id }) => error && typeof id !== "number");
  assert.deepEqual(errors.map(({ id, error }) => `${id} ${error.code}`).sort(), [
    "big -32600",
    "null -32600",
    "null -32700",
  ]);
  assert.equal((await thread.prompt("hi")).stopReason, "end_turn");
  assert.match(thread.text(), /broken\.ts did not load/);
  assert.equal(editor.stderr, "said\n");
  const log = world.data("acp", "acp.log");
  assert.match(readFileSync(log, "utf8"), /logged.*stray/s);
  for (const { mode, size } of [statSync(log), statSync(`${log}.1`)])
    assert.ok((mode & 0o777) === 0o600 && size < 1.1e6);
});

for (const end of ["stdin", "SIGTERM", "SIGKILL"]) {
  test(`nothing but a dev server outlives ${end}`, async (t) => {
    const world = await makeWorld(t, { settings: { drydock: { tools: "eager" } } });
    const listen =
      "require('http').createServer().listen(0,'127.0.0.1',function(){console.log('http://127.0.0.1:'+this.address().port)})";
    world.write({ "serve.cjs": `require('fs').writeFileSync('server', String(process.pid)); ${listen}` });
    world.script = ({ last }) => {
      if (last === "serve") return call("dev", { action: "start", command: "node serve.cjs" });
      return last === "run" ? call("bash", { command: "echo $$ > pid; exec sleep 600" }) : "ok";
    };
    const deaf = `require('fs').writeFileSync('mcp', String(process.pid)); setInterval(() => {}, 1000)`;
    const editor = await startEditor(world);
    const thread = await editor.open();
    await thread.prompt("serve");
    const server = await pidIn(join(world.cwd, "server"));
    world.cleanup(() => alive(server) && process.kill(server));
    thread.prompt("run").catch(() => {});
    await editor.open({ mcpServers: [{ name: "deaf", command: process.execPath, args: ["-e", deaf], env: [] }] });
    const pids = await Promise.all(["pid", "mcp"].map((name) => pidIn(join(world.cwd, name))));
    const relay = pidsOf("-P", editor.child.pid, "-f", "exec 5<&0");
    pids.push(...pidsOf("-g", relay));
    assert.equal(pids.length, 5);
    if (end === "stdin") editor.child.stdin.end();
    else editor.child.kill(end);
    assert.deepEqual(await editor.exited, end === "SIGKILL" ? [null, "SIGKILL"] : [0, null]);
    await until(() => !pids.some(alive));
    assert.ok(alive(server));
  });
}
