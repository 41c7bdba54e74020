import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { listeners } from "../../lib/domain/ports/listeners.ts";
import { startShell } from "../../lib/work/process/shell.ts";

import { devSession, get, SERVE, urlIn } from "../../test/support/dev.ts";
import { rpcPi } from "../../test/support/pi.ts";
import { alive, pidIn, until } from "../../test/support/world.ts";

const portOf = async (pid) => (await until(async () => (await listeners([pid]))[0])).port;

/** A listener that is no descendant of this process, and not in its group. */
async function stranger(pi) {
  const script = `const c = child_process.spawn("node", ["server.cjs"], { detached: true, stdio: "ignore" }); c.unref(); "" + c.pid`;
  const pid = Number(execFileSync(process.execPath, ["-p", script], { cwd: pi.cwd, encoding: "utf8" }));
  pi.cleanup(() => alive(pid) && process.kill(pid));
  return { pid, port: await portOf(pid) };
}

test("a dev server is listed with its command and folder, and ended without a question [quick]", async (t) => {
  const pi = await devSession(t);
  const url = urlIn(await pi.dev("start", { name: "web", command: SERVE }));
  const [{ port }, pid] = [new URL(url), await get(url)];
  assert.match(
    await pi.command(`/ports :${port}`),
    new RegExp(`^${port} +pid ${pid} .*dev server web\n +node server.cjs\n +in ~/project$`),
  );
  assert.match((await pi.tool("ports", { action: "kill", port })).text, /stopped the dev server web. Port \d+ is free/);
  assert.deepEqual([alive(pid), pi.screen.dialogs], [false, []]);
  assert.match(await pi.command("/ports kill"), /names no port/);
});

for (const [what, tail] of [
  ["a running shell's server", "wait"],
  ["a server that a shell left behind", "exit"],
]) {
  test(`${what} is ended without a question`, async (t) => {
    const pi = await devSession(t, { ui: false });
    await startShell(pi.dock, `${SERVE} & echo $! > pid; ${tail}`, { cwd: pi.cwd, onOutput() {} });
    const pid = await pidIn(`${pi.cwd}/pid`);
    await pi.tool("ports", { action: "kill", port: await portOf(pid) });
    assert.equal(alive(pid), false);
  });
}

test("a stranger is ended only on a yes", async (t) => {
  const pi = await devSession(t);
  const { pid, port } = await stranger(pi);
  for (const [answer, said, lives] of [
    [undefined, /did not answer/, true],
    ["Keep it running", /chose to keep/, true],
    ["End it", /is free/, false],
  ]) {
    pi.screen.answer = () => answer;
    assert.match((await pi.tool("ports", { action: "kill", port })).text, said);
    assert.equal(alive(pid), lives);
  }
});

test("the question names every process that holds the port", async (t) => {
  const pi = await devSession(t);
  pi.write({
    "shared.cjs": `const server = require("net").createServer().listen(0, "127.0.0.1", () => {
      const options = { detached: true, stdio: ["ignore", "ignore", "ignore", server._handle.fd] };
      console.log([1, 2, 3, 4, 5].map(() => require("child_process").spawn("sleep", ["60"], options).pid).join());
      process.exit();
    });`,
  });
  const pids = execFileSync(process.execPath, ["shared.cjs"], { cwd: pi.cwd, encoding: "utf8" }).split(",").map(Number);
  for (const pid of pids) pi.cleanup(() => alive(pid) && process.kill(pid));
  pi.screen.answer = () => "Keep it running";
  await pi.tool("ports", { action: "kill", port: await portOf(pids[0]) });
  const [heading, ...rows] = pi.screen.dialogs[0].title.split("\n");
  assert.equal(heading, "End 5 processes that pi did not start?");
  for (const pid of pids)
    assert.ok(
      rows.some((row) => row.includes(pid)),
      rows.join("\n"),
    );
});

test("with no UI a stranger is refused", async (t) => {
  const pi = await devSession(t, { ui: false });
  const { pid } = await stranger(pi);
  assert.match((await pi.tool("ports", { action: "kill", pid })).text, /no user to ask/);
  assert.ok(alive(pid));
});

test("pi and its ancestors are never ended", async (t) => {
  const pi = await devSession(t);
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const { port } = server.address();
  assert.match((await pi.tool("ports", { action: "kill", port })).text, /never ended/);
  assert.match(await rpcPi(pi.world).prompt(`/ports kill ${port}`), /never ended/);
});

test("a listener gets time to save, and one that is killed is named", async (t) => {
  const pi = await devSession(t);
  const end = async (onTerm) => {
    const command = `exec node -e 'process.on("SIGTERM", () => { ${onTerm} }); require("./server.cjs")'`;
    const { pid } = await startShell(pi.dock, command, { cwd: pi.cwd, onOutput() {} });
    return (await pi.tool("ports", { action: "kill", port: await portOf(pid) })).text;
  };
  assert.doesNotMatch(await end(`setTimeout(() => process.exit(fs.writeFileSync("data", "saved")), 2500)`), /killed/);
  assert.equal(pi.read("data"), "saved");
  assert.match(await end(""), /was killed/);
});
