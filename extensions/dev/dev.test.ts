import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { errorsSince } from "../../lib/domain/dev/errors.ts";
import { logPosition } from "../../lib/domain/dev/log.ts";
import { allServers, runningServers, updateServer } from "../../lib/domain/dev/servers.ts";
import { stopServer } from "../../lib/domain/dev/stop.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { DETACHED_LOG_CAP, isRunning } from "../../lib/work/process/detached.ts";
import { devSession, get, SERVE, urlIn } from "../../test/support/dev.ts";
import { printPi } from "../../test/support/pi.ts";
import { githubToken, leakedIn, textBelow } from "../../test/support/secrets.ts";
import { alive, pidIn, until } from "../../test/support/world.ts";
import { runDevAction } from "./actions.ts";

const web = { name: "web", command: SERVE };

test("a server outlives the real pi, and a later one restarts and stops it", async (t) => {
  const pi = await devSession(t);
  const replies = [{ calls: [["dev", { action: "start", ...web }]] }];
  pi.world.script = () => replies.shift() ?? "ok";
  assert.equal((await printPi(pi.world, "--tools", "+dev", "go")).code, 0);
  const url = urlIn(await pi.dev("list"));
  const first = await get(url);
  const elsewhere = () => pi.dock.features.get("dev").elsewhere(pi.dock);
  assert.deepEqual(
    activityOf(pi.dock)
      .list()
      .map(({ id, detail }) => [id, detail]),
    [["web", url]],
  );
  assert.deepEqual((await toolsOf(pi.dock).own("dev").effects({ action: "restart" }, pi.cwd)).runs, {
    command: SERVE,
    cwd: pi.cwd,
  });
  const again = urlIn(await pi.dev("Restart", { name: " WEB " }));
  const second = await get(again);
  assert.deepEqual([alive(first), await elsewhere()], [false, []]);
  assert.deepEqual(
    activityOf(pi.dock)
      .list()
      .map(({ detail }) => detail),
    [again],
  );
  assert.equal((await pi.dev("stop")).text, "Stopped web.");
  assert.deepEqual([alive(second), activityOf(pi.dock).list()], [false, []]);
});

test("two checkouts each run a name, and two starts of one name give one server [quick]", async (t) => {
  const pi = await devSession(t);
  const other = join(pi.home, "other");
  pi.git("worktree", "add", "-q", other);
  const start = async (cwd) => urlIn({ text: await runDevAction(pi.dock, { action: "start", ...web }, cwd) });
  const [a, b, c] = await Promise.all([pi.cwd, pi.cwd, other].map(start));
  assert.deepEqual([a === b, a === c, (await allServers()).length], [true, false, 2]);
  assert.match((await pi.dev("start", { name: "web", command: "true" })).text, /already running/);
  await pi.dev("stop", { name: "web" });
  assert.ok(alive(await get(c)));
});

test("a taken port is reported with its owner, given or not", async (t) => {
  const pi = await devSession(t);
  const url = urlIn(await pi.dev("start", web));
  const { port } = new URL(url);
  const owner = new RegExp(`Port ${port} is taken by pid ${await get(url)} \\(node server.cjs\\)`);
  assert.match((await pi.dev("start", { name: "b", command: SERVE, port })).text, owner);
  const died = await pi.dev("start", { name: "b", command: `${SERVE} ${port}` });
  assert.match(died.text, owner);
  assert.match(died.text, /^b exited with code 1.*EADDRINUSE/s);
  assert.ok(died.isError);
});

test("a silent command is still starting, and stop ends what ignores TERM or left the group", async (t) => {
  const pi = await devSession(t, { settings: { drydock: { dev: { startSeconds: 0.2 } } } });
  const command = `(trap '' TERM; echo $BASHPID > deaf; sleep 99) & setsid sh -c 'echo $$ > away; sleep 99' & wait`;
  assert.match(
    (await pi.dev("start", { name: "../../x", command })).text,
    /still starting: no port is open after 0.2 s/,
  );
  assert.equal(dirname((await allServers())[0].log), pi.data("dev-logs"));
  const pids = await Promise.all(["deaf", "away"].map((file) => pidIn(join(pi.cwd, file))));
  await pi.dev("stop");
  assert.deepEqual(pids.filter(alive), []);
});

test("a server put in the background is kept, and one that dies leaves the list", async (t) => {
  const pi = await devSession(t);
  process.kill(Number(await get(urlIn(await pi.dev("start", { command: `${SERVE} &` })))));
  await until(() => activityOf(pi.dock).list().length === 0);
  assert.match((await pi.dev("list")).text, /dev: exited/);
});

test("errors are folded and marked against the last look", async (t) => {
  const pi = await devSession(t);
  const url = urlIn(await pi.dev("start", web));
  const [server] = await runningServers(pi.cwd);
  const labelsAfter = async (...paths) => {
    for (const path of paths) {
      const from = logPosition(server);
      await get(url + path);
      await until(async () => (await errorsSince(server, from)).length === 1);
    }
    return (await pi.dev("logs", { errorsOnly: true })).text.match(/^\[.*\]\n.*/gm);
  };
  assert.deepEqual(await labelsAfter("a", "a", "b"), ["[NEW, 2 times]\nError: a", "[NEW]\nError: b"]);
  assert.deepEqual(await labelsAfter("a"), ["[seen before]\nError: b", "[AGAIN, 1 new, 3 times]\nError: a"]);
});

test("logs survive huge lines and bad or endless patterns", async (t) => {
  const pi = await devSession(t);
  await pi.dev("start", { command: `head -c 3000000 /dev/zero | tr '\\0' a; printf '\\n10%%\\rf(x\\r\\n'` });
  assert.match((await pi.dev("logs")).text, /<log>\na{1000}… \[cut: the line has 3000000 bytes\]\nf\(x\n<\/log>/);
  assert.match((await pi.dev("logs", { grep: "F(" })).text, /plain text.\n<log>\nf\(x\n/);
  assert.match((await pi.dev("logs", { grep: "(a+)+$" })).text, /did not finish/);
  assert.match((await pi.dev("logs", { name: "api" })).text, /No server is named "api".*Known: dev/);
});

test("the log stays capped after the conversation, and positions survive the cut", async (t) => {
  const pi = await devSession(t, { settings: { drydock: { dev: { startSeconds: 0.1 } } } });
  const flood = `yes ${"x".repeat(999)} | head -c 40000000`;
  await pi.dev("start", {
    command: `echo Error: old; until [ -e go ]; do sleep 0.05; done; ${flood}; echo Error: new`,
  });
  await pi.close();
  pi.write({ go: "" });
  const [server] = await allServers();
  await until(() => !isRunning(server));
  const { size, mode } = statSync(server.log);
  assert.deepEqual([size <= DETACHED_LOG_CAP, mode & 0o777, logPosition(server)], [true, 0o600, 40_000_022]);
  assert.deepEqual(
    (await errorsSince(server, 40_000_000)).map(({ lines }) => lines),
    [["Error: new"]],
  );
});

test("a reused pid is never signalled, and a week-old log expires", async (t) => {
  const pi = await devSession(t);
  await pi.dev("start", { name: "old", command: "echo bye" });
  const pid = Number(await get(urlIn(await pi.dev("start", web))));
  const [old, live] = await allServers();
  await updateServer(old, { keeper: { pid: live.keeper.pid, start: "0" }, startedAt: 0 });
  assert.match((await pi.dev("stop", { name: "old" })).text, /not running/);
  assert.ok(alive(pid));
  for (const path of [old.log, `${old.log}.json`, live.log]) utimesSync(path, 0, 0);
  await updateServer(live, { startedAt: 0 });
  assert.deepEqual([existsSync(old.log), existsSync(live.log), (await allServers()).length], [false, true, 1]);
});

test("the user is told of a server that ends by itself, and not of one that another pi stops", async (t) => {
  const pi = await devSession(t);
  await pi.dev("start", { name: "api", command: SERVE });
  await pi.dev("start", { name: "web", command: `${SERVE} & until [ -e crash ]; do sleep 0.1; done; kill $!; exit 3` });
  await stopServer((await allServers()).find(({ name }) => name === "api"));
  await until(() => activityOf(pi.dock).list().length === 1);
  pi.write({ crash: "" });
  await until(() => pi.screen.notices.length);
  assert.match(pi.screen.notices[0].text, /^The dev server web exited with code 3\. Log: ~/);
});

test("zero and empty text count as left out, as some models fill every field", async (t) => {
  const pi = await devSession(t);
  const blanks = { cwd: "", port: 0, lines: 0, grep: "" };
  await pi.dev("start", { ...web, ...blanks });
  assert.match((await pi.dev("logs", { ...blanks, name: "", command: "" })).text, /Last 1 line.*Local: http/s);
});

test("a server gets time to save, behind a wrapper that dies at once, and one that is killed is named", async (t) => {
  const pi = await devSession(t);
  const save = `process.once("SIGTERM", () => setTimeout(() => { fs.writeFileSync("data", "saved"); process.exit(); }, 2500))`;
  const serve = (handler) => `node -e '${handler}; require("./server.cjs")'; echo done`;
  await pi.dev("start", { name: "web", command: serve(save) });
  assert.equal((await pi.dev("stop")).text, "Stopped web.");
  assert.equal(pi.read("data"), "saved");
  await pi.dev("restart", { command: serve(`process.on("SIGTERM", () => {})`) });
  assert.match((await pi.dev("restart", web)).text, /is listening.*web did not end within 10 s.*killed/s);
});

test("a failed start shows the error that came through a slow filter", async (t) => {
  const pi = await devSession(t);
  const command = `exec > >(while read -r line; do sleep 0.01; echo "$line"; done) 2>&1; seq 50; echo no database; exit 3`;
  assert.match((await pi.dev("start", { command })).text, /exited with code 3.*50\nno database/s);
});

test("logs, lists and /ps show no secret, and the log on disk has no known value", async (t) => {
  const pi = await devSession(t, { features: ["dev", "ports", "ps"] });
  const [known, token, password] = ["blue horse 77", githubToken(1), "s3 cret&more"];
  pi.write({ ".env": `SESSION_SECRET="${known}"\n`, "long.txt": `Error: ${"a ".repeat(488)}${token}\n` });
  const prints = "head -c 20 .env; sleep 0.1; tail -c +21 .env; cat long.txt";
  const command = `${prints}; node server.cjs 0 --password='${password}' ${"a".repeat(130)} ${token}`;
  const started = await pi.dev("start", { name: "web", command });
  const { port } = new URL(urlIn(started));
  // An open port is enough for `start`, and the process that writes the log may be behind.
  const [{ log }] = await allServers();
  await until(() => existsSync(log) && readFileSync(log, "utf8").includes("Local: "));
  const answers = ["1. ", "Read output"];
  pi.screen.answer = ({ body }) => ((next) => next && body.find((row) => row.startsWith(next)))(answers.shift());
  await pi.command("/ps");
  const shown = [
    (await pi.dev("logs")).text,
    (await pi.dev("logs", { errorsOnly: true })).text,
    (await pi.dev("list")).text,
    (await pi.tool("ports", { action: "list", port: Number(port) })).text,
    await pi.command(`/ports ${port}`),
    ...pi.screen.dialogs.slice(1, 3).map(({ title }) => title),
  ];
  assert.deepEqual(leakedIn(shown.join("\n"), [known, token, "s3 ", "cret&"]), []);
  assert.equal(shown.length, 7);
  for (const text of shown) assert.match(text, /\[masked/);
  assert.match((await pi.dev("logs", { grep: token.slice(0, 9) })).text, /No line matches/);
  assert.match(textBelow(pi.data("dev-logs")), /^SESSION_SECRET="\[masked secret\]"$/m);
});
