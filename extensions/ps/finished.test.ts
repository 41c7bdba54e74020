import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { allServers } from "../../lib/domain/dev/servers.ts";
import { stopServer } from "../../lib/domain/dev/stop.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { historyOf } from "../../lib/work/activity/history.ts";
import { isRunning } from "../../lib/work/process/detached.ts";
import { devSession, SERVE } from "../../test/support/dev.ts";
import { githubToken } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { until } from "../../test/support/world.ts";

const features = ["bash", "dev", "ps", "workflow"];
const endings = ({ dock }) =>
  historyOf(dock)
    .finished()
    .items.map(({ title, ending }) => `${title}: ${ending.how} (${ending.outcome})`);

async function reopen(t, pi, options) {
  await pi.close();
  return openSession(t, { features, world: pi.world, sessionManager: pi.session.sessionManager, ...options });
}

/** Picks the rows that hold these words, and gives the dialogs. */
async function browse(pi, ...steps) {
  const from = pi.screen.dialogs.length;
  pi.screen.answer = ({ body }) => ((step) => step && body.find((row) => row.includes(step)))(steps.shift());
  await pi.command("/ps");
  return pi.screen.dialogs.slice(from);
}

test("jobs stay with how they ended and their logs, also in the reopened conversation", async (t) => {
  const first = await openSession(t, { features, script: () => "ok" });
  const wait = "until [ -e go ]; do sleep 0.05; done";
  const jobs = {
    good: { command: `${wait}; echo all well # ${githubToken(1)}` },
    bad: { command: `${wait}; exit 3` },
    slow: { command: "sleep 97", timeout: 2 },
    halted: { command: "sleep 98" },
    left: { command: "sleep 99" },
  };
  const calls = Object.entries(jobs).map(([title, job]) => ["bash", { ...job, title, yield_time_ms: 250 }]);
  const [good, , , halted] = (await first.callTools(...calls)).map(({ details }) => details.jobId);
  await first.tool("job", { action: "stop", id: halted });
  first.write({ go: "" });
  await until(() => endings(first).length === 4);
  const [{ body }] = await browse(first);
  assert.match(body[0], /left · \d+s$/);
  assert.match(body.join("\n"), /bad · exited with code 3 · \d+s ago · ran \d+s/);
  const entries = first.session.sessionManager.getEntries().filter(({ type }) => type === "custom");
  assert.ok(!JSON.stringify(entries).includes(githubToken(1)));

  const pi = await reopen(t, first);
  assert.deepEqual(endings(pi).sort(), [
    "bad: exited with code 3 (failed)",
    "good: exited with code 0 (done)",
    "halted: was stopped by the model (stopped)",
    "left: stopped when pi left the conversation (stopped)",
    "slow: timed out after 2 seconds (failed)",
  ]);
  const log = pi.data("job-logs", `${good}.stdout.log`);
  utimesSync(log, 0, 0);
  await pi.tool("bash", { command: "true" });
  const [, info, output] = await browse(pi, "good", "Read output");
  assert.deepEqual(info.body, ["Read output", "Back"]);
  assert.match(info.title, /Status: exited with code 0\n.*\nEnded: .*, after \d+s/s);
  assert.match(output.title, /\nall well$/);
  assert.match((await browse(pi, "bad", "Read output"))[2].title, /It printed nothing/);
  assert.match(await pi.command(`/ps stop ${good}`), /nothing to stop.*exited with code 0/);
  rmSync(log);
  assert.match((await browse(pi, "good", "Read output"))[2].title, /The log is missing: .* has expired or was removed/);

  const plain = await reopen(t, pi, { ui: false });
  const printed = t.mock.method(console, "error", () => {});
  await plain.command("/ps");
  const [text] = printed.mock.calls[0].arguments;
  assert.match(text, /^Nothing is running\.\n\nFinished:\njob-\w+ left/);
  assert.match(text, /good · exited with code 0 .* log: ~\S+ \(missing\)/);
  assert.deepEqual(endings(await openSession(t, { features, world: pi.world })), []);
});

test("a job of a pi that was killed is listed, and the list has a limit", async (t) => {
  const pi = await openSession(t, { features });
  const activity = activityOf(pi.dock);
  const add = (title) => activity.add({ kind: "job", source: "t", title, detail: "", stop() {} });
  for (let n = 0; n < 102; n++) activity.remove(add(`n${n}`));
  historyOf(pi.dock).begin(Object.assign(add("lost"), { startedAt: Date.now() + 1 }));
  const sessionManager = SessionManager.inMemory(pi.cwd);
  for (const { customType, data } of pi.session.sessionManager.getEntries())
    if (customType) sessionManager.appendCustomEntry(customType, data);
  const [{ title, body }] = await browse(await openSession(t, { features, world: pi.world, sessionManager }));
  assert.match(title, /3 older entries not listed/);
  assert.deepEqual([body.length, body[0]], [101, "1. job lost · ended when pi was killed or crashed"]);
});

test("a job that ran on after the point of a fork is not said to have crashed", async (t) => {
  const pi = await openSession(t, { features });
  historyOf(pi.dock).begin({ kind: "job", source: "t", title: "on", detail: "", startedAt: 1, stop() {} });
  const { customType, data } = pi.session.sessionManager.getEntries().at(-1);
  const sessionManager = SessionManager.inMemory(pi.cwd, { parentSession: "earlier.jsonl" });
  sessionManager.getEntry(sessionManager.appendCustomEntry(customType, data)).timestamp = new Date(1).toISOString();
  assert.deepEqual(endings(await openSession(t, { features, world: pi.world, sessionManager })), [
    "on: ended in the conversation that this one came from (stopped)",
  ]);
});

test("a run keeps its lanes under it", async (t) => {
  const first = await openSession(t, { features, script: () => "ok" });
  const script = `await agent("Say it", { label: "one" }); throw new Error("no");`;
  await first.tool("workflow", { name: "try", script });
  const [list, , log] = await browse(await reopen(t, first), "lane one", "Read log");
  assert.match(list.body.join("\n"), /^1\. run workflow try · failed .*\n2\. {3}lane one · done /);
  assert.match(log.title, /Say it.*done: "ok"/s);
});

test("a server that died keeps its log through a restart, and one that died unseen is listed", async (t) => {
  const first = await devSession(t, { features });
  await first.dev("start", { name: "web", command: "echo no database; exit 3" });
  const [{ log }] = await allServers();
  await first.dev("restart", { command: `${SERVE} & until [ -e crash ]; do sleep 0.1; done; kill $!; exit 4` });
  await first.dev("start", { name: "api", command: SERVE });
  assert.equal(readFileSync(log, "utf8"), "no database\n");
  await first.close();
  const [web, api] = await allServers();
  first.write({ crash: "" });
  await until(() => !isRunning(web));
  const pi = await reopen(t, first);
  const [{ body }] = await browse(pi);
  assert.match(
    body.join("\n"),
    /^1\. server api .*http.*\n2\. server web .*code 4 · \d+s ago.*\n3\. server web .*code 3/,
  );
  await stopServer(api);
  await until(() => endings(pi)[0] === "api: was stopped (stopped)");
  assert.ok(existsSync(log));
});
