import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { errorsSince, positionAfterErrors } from "../../lib/domain/dev/errors.ts";
import { allServers } from "../../lib/domain/dev/servers.ts";
import { isRunning, startDetached, statusOf, stopDetached } from "../../lib/work/process/detached.ts";
import { devSession, get, SERVE, urlIn } from "../../test/support/dev.ts";
import { alive, pidIn, until } from "../../test/support/world.ts";

test("a server that prints only its port is announced with the scheme that it speaks", async (t) => {
  const pi = await devSession(t);
  const certificate = "req -x509 -newkey rsa:2048 -nodes -keyout tls -out crt -subj /CN=localhost";
  execFileSync("openssl", certificate.split(" "), { cwd: pi.cwd, stdio: "ignore" });
  for (const name of ["https", "http"]) {
    const options = `{ key: fs.readFileSync("tls"), cert: fs.readFileSync("crt") }`;
    const command = `node -e 's = ${name}.createServer(${options}).listen(0, "127.0.0.1", () => console.log(s.address().port))'`;
    assert.match((await pi.dev("start", { name, command })).text, new RegExp(`listening at ${name}://`));
  }
});

test("a server's log is what a terminal would show, and stop ends its daemon", async (t) => {
  const pi = await devSession(t);
  const prints = String.raw`echo a > /dev/stderr; echo 1%; sleep 0.1; printf '\033[A\033[31m99%%\n'; echo b >&2; echo $EDITOR`;
  await pi.dev("start", { command: `(setsid sleep 50 >/dev/null 2>&1 & echo $! > pid); ${prints}; ${SERVE}` });
  assert.match(readFileSync((await allServers())[0].log, "utf8"), /^a\n99%\nb\nfalse\n/);
  await pi.dev("stop");
  assert.ok(!alive(await pidIn(join(pi.cwd, "pid"))));
});

test("a server that turns itself into a daemon is found, listed and stopped", async (t) => {
  const pi = await devSession(t);
  const url = urlIn(await pi.dev("start", { command: `env -i PATH="$PATH" setsid -f ${SERVE} >/dev/null 2>&1` }));
  const pid = await get(url);
  assert.ok((await pi.dev("list")).text.includes(url));
  await pi.dev("stop");
  assert.ok(!alive(pid));
});

test("a log that could not be written resumes, and the gap is named", {
  skip: process.platform !== "linux",
}, async (t) => {
  const pi = await devSession(t);
  const url = urlIn(await pi.dev("start", { command: `seq 1000; ${SERVE}` }));
  const [server] = await allServers();
  const limitFiles = (size) => execFileSync("prlimit", [`--pid=${server.keeper.pid}`, `--fsize=${size}:`]);
  const errors = async () => (await pi.dev("logs", { errorsOnly: true })).text;
  limitFiles(2000);
  await get(`${url}lost`);
  await until(() => statusOf(server).logStopped);
  assert.match(await errors(), /^dev is running\. The log is incomplete\..*not logged \(EFBIG/s);
  assert.equal((await errorsSince(server, 0)).length, 1);
  limitFiles("unlimited");
  await until(() => !statusOf(server).logStopped);
  await get(`${url}later`);
  await until(async () => /has resumed.*\d+ bytes of output are missing.*Error: later/s.test(await errors()));
});

test("a server's command does not run before its record can be written", async (t) => {
  const pi = await devSession(t);
  const launch = (name) =>
    startDetached(pi.dock, { program: "touch", args: [name], cwd: pi.cwd, env: process.env, log: pi.data(name) });
  const [waiting, begun] = [await launch("waiting"), await launch("begun")];
  await begun.begin();
  await until(() => !isRunning(begun.detached));
  await stopDetached(waiting.detached);
  assert.deepEqual(
    ["waiting", "begun"].map((name) => existsSync(join(pi.cwd, name))),
    [false, true],
  );
});

test("an error that is drawn over a spinner is new", async (t) => {
  const pi = await devSession(t);
  const spinner = String.raw`printf 'Error: old\n    at a.js:1\nbuilding the pages\nand all their pictures'`;
  const error = String.raw`until [ -e go ]; do sleep 0.02; done; printf '\r\033[A\033[JError: new\n'`;
  const listens = `node -e 'net.createServer().listen(0, "127.0.0.1")'`;
  await pi.dev("start", { command: `${spinner}; ${listens} & ${error}` });
  const [server] = await allServers();
  const labels = async () => (await pi.dev("logs", { errorsOnly: true })).text.match(/^\[.*\]\n.*/gm);
  assert.deepEqual(await labels(), ["[NEW]\nError: old"]);
  const from = await positionAfterErrors(server);
  assert.deepEqual(await errorsSince(server, from), []);
  writeFileSync(join(pi.cwd, "go"), "");
  await until(() => readFileSync(server.log, "utf8").includes("Error: new"));
  assert.deepEqual(await labels(), ["[seen before]\nError: old", "[NEW]\nError: new"]);
  assert.deepEqual(
    (await errorsSince(server, from)).map(({ lines }) => lines),
    [["Error: new"]],
  );
});
