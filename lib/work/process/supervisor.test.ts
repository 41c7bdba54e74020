import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { openSession } from "../../../test/support/session.ts";
import { alive, makeWorld, pidIn, until, writeFiles } from "../../../test/support/world.ts";
import { CappedLog, CUT_MARK } from "./log.mjs";
import { endOrphans } from "./records.ts";
import { startShell } from "./shell.ts";
import { supervisorOf } from "./supervisor.ts";
import { fromPs, identify, processes } from "./tree.mjs";

async function start(pi, command, signal) {
  const chunks = [];
  const shell = await startShell(pi.dock, command, { cwd: pi.cwd, signal, onOutput: (chunk) => chunks.push(chunk) });
  return { ...shell, output: () => chunks.join("") };
}

test("a command runs with pi's shell settings and no stdin", async (t) => {
  const pi = await openSession(t, { settings: { shellCommandPrefix: "GREETING=hi" } });
  const shell = await start(pi, "cat; echo $GREETING; exit 7");
  assert.deepEqual([await shell.exit, shell.output()], [7, "hi\n"]);
});

test("stopping ends the whole tree, also what ignores TERM or left the group", async (t) => {
  const pi = await openSession(t);
  const stop = new AbortController();
  const command = `(trap '' TERM; echo $BASHPID > deaf; sleep 300) & setsid sh -c 'echo $$ > away; sleep 300' & wait`;
  const shell = await start(pi, command, stop.signal);
  const pids = await Promise.all(["deaf", "away"].map((name) => pidIn(join(pi.cwd, name))));
  stop.abort();
  assert.equal(await shell.exit, 143);
  assert.deepEqual(pids.map(alive), [false, false]);
});

test("exit does not wait for a child that holds the pipes, and that child ends with the conversation", async (t) => {
  const pi = await openSession(t);
  const shell = await start(pi, "(while echo tick; do sleep 0.02; done) & echo $! > pid");
  assert.equal(await shell.exit, 0);
  const pid = await pidIn(join(pi.cwd, "pid"));
  assert.ok(alive(pid));
  assert.match(shell.output(), /tick\n\n\[.*still printing/);
  await pi.close();
  assert.equal(alive(pid), false);
});

test("output that flows through a filter after the exit is read to its end", async (t) => {
  const pi = await openSession(t);
  const filter = `while read -r line; do [ $((\${#line} % 2)) = 0 ] && sleep 0.005; echo "$line"; done`;
  const shell = await start(pi, `exec > >(${filter}) 2>&1; seq 600; echo failed >&2; exit 1`);
  assert.equal(await shell.exit, 1);
  assert.deepEqual(shell.output().split("\n").slice(599), ["600", "failed", ""]);
});

test("a program that cannot start is named", async (t) => {
  const pi = await openSession(t);
  const launch = { program: "no-such-program", args: [], cwd: pi.cwd, onOutput() {} };
  await assert.rejects(supervisorOf(pi.dock).start(launch), /Could not start no-such-program .*ENOENT/);
});

test("a record whose pid now belongs to another process is never signalled", async (t) => {
  const pi = await openSession(t);
  const { pid } = await start(pi, "sleep 300");
  const record = (identity) => {
    const processes = [{ source: "s", title: "old", process: identity, owner: { pid: process.pid, start: "gone" } }];
    writeFiles(pi.data("drydock"), { "processes.json": JSON.stringify({ version: 1, processes }) });
  };
  record({ pid, start: "earlier" });
  assert.deepEqual([await endOrphans("s"), alive(pid)], [[], true]);
  record(identify(pid));
  assert.deepEqual(await endOrphans("s"), ["old"]);
  await until(() => !alive(pid));
});

test("ps, which macOS relies on, gives this process with its parent and a steady start time", () => {
  const [found] = fromPs(process.pid);
  assert.equal(found.parent, process.ppid);
  assert.equal(found.name, processes(process.pid)[0].name);
  assert.match(found.start, /\d\d:\d\d:\d\d \d{4}$/);
});

test("a log is private, never passes its cap, and keeps its start and its latest output", async (t) => {
  const { home } = await makeWorld(t);
  const path = join(home, "logs", "x.log");
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1 }), (sizes) => {
    const log = new CappedLog(path, 2048);
    const chunks = sizes.map((size, n) => `${n}:${size},`.repeat(size).slice(0, size));
    for (const chunk of chunks) log.write(chunk);
    log.close();
    const [all, kept] = [chunks.join(""), readFileSync(path, "utf8")];
    if (all.length <= 2048) return kept === all;
    const [head, tail, ...more] = kept.split(CUT_MARK);
    return (
      kept.length <= 2048 && !more.length && head === all.slice(0, 256) && tail.length >= 256 && all.endsWith(tail)
    );
  });
  await fc.assert(property, { seed: 2, numRuns: 200 });
  assert.equal(statSync(path).mode & 0o777, 0o600);
});
