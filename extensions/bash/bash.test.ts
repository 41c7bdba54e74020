import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { openSession } from "../../test/support/session.ts";
import { alive, call, makeWorld, pidIn, until, writeFiles } from "../../test/support/world.ts";
import { FOR_MODEL, Output } from "./output.ts";

const open = (t, options) => openSession(t, { features: ["bash"], ...options });
const HELD = { command: "echo early; until [ -e go ]; do sleep 0.02; done; echo late; exit 3", yield_time_ms: 1 };
const resultsIn = ({ messages }) => messages.filter(({ text }) => text.startsWith("Background job-"));
const jobs = (pi) => activityOf(pi.dock).list();

test("a short command returns as pi's does, with its settings and environment and no stdin, and leaves no log [quick]", async (t) => {
  const pi = await open(t, { settings: { shellCommandPrefix: "GREETING=hi" }, changed: { "a b/c": "" } });
  const command = 'cat; echo $GREETING $PI_MODEL; basename "$PWD" >&2';
  assert.equal((await pi.tool("bash", { command, working_dir: " a b " })).text, "hi model\na b\n");
  const failed = await pi.tool("bash", { command: "exit 4" });
  assert.deepEqual([failed.isError, failed.text], [true, "(no output)\n\nCommand exited with code 4"]);
  assert.ok(!existsSync(pi.data("job-logs")));
});

test("bad arguments are refused with the next step", async (t) => {
  const pi = await open(t);
  const refusal = async (args) => (await pi.tool("bash", { command: "true", ...args })).text;
  assert.match(await refusal({ working_dir: "nope" }), /nope is not a folder/);
  assert.match(await refusal({ working_dir: "a.js/x" }), /x is not a folder/);
  assert.match(await refusal({ timeout: -1 }), /timeout is -1\. Give seconds above 0/);
  if (process.platform === "linux") assert.match(await refusal({ command: "#".repeat(2e5) }), /128 KB.*to a file/);
});

test("long output keeps its head and tail, and the private log has all of it", async (t) => {
  const pi = await open(t);
  for (const last of [2500, 400_000]) {
    const { text, details } = await pi.tool("bash", { command: `seq ${last}` });
    assert.match(text, new RegExp(`^1\n2\n.*left out\\. Full output: .*\n${last}\n?$`, "s"));
    assert.ok(text.length < 52_000);
    assert.equal(readFileSync(details.fullOutputPath, "utf8").split("\n").length, last + 1);
    assert.equal(statSync(details.fullOutputPath).mode & 0o777, 0o600);
  }
});

test("however output is chunked, an excerpt is its true start and end", async (t) => {
  const { home } = await makeWorld(t);
  const piece = fc.tuple(fc.constantFrom("é", "line\n", "😀x", "ab"), fc.integer({ min: 1, max: 150_000 }));
  const check = (pieces, size) => {
    const text = pieces.map(([unit, times]) => unit.repeat(times)).join("");
    const bytes = Buffer.from(text);
    const output = new Output(join(home, "log"));
    for (let at = 0; at < bytes.length; at += size) output.add(bytes.subarray(at, at + size));
    output.log.close();
    const { head, omitted, tail } = output.excerpt(FOR_MODEL);
    assert.ok(text.startsWith(head) && text.trimEnd().endsWith(tail.trimEnd()));
    assert.equal(Buffer.byteLength(head + tail) + omitted, bytes.length);
  };
  const property = fc.property(fc.array(piece, { maxLength: 5 }), fc.integer({ min: 999, max: 700_000 }), check);
  await fc.assert(property, { seed: 3, numRuns: 60 });
});

test("a job's result wakes an idle agent, exactly once, and its twin is refused meanwhile", async (t) => {
  const pi = await open(t);
  const { text, details } = await pi.tool("bash", { ...HELD, title: "held" });
  assert.match(text, new RegExp(`background job ${details.jobId}.*early`, "s"));
  assert.match((await pi.tool("bash", { ...HELD, working_dir: "./" })).text, new RegExp(`already.*${details.jobId}`));
  assert.equal(readFileSync(jobs(pi)[0].logs.output, "utf8"), "early\n");
  const before = pi.requests.length;
  pi.write({ go: "" });
  await until(() => pi.requests.length > before);
  await pi.session.waitForIdle();
  assert.match(pi.requests[before].last, /exited with code 3 \(\d+s\): held\n.*<output>\nearly\nlate\n<\/output>/s);
  await pi.session.prompt("more");
  assert.deepEqual([pi.requests.length, resultsIn(pi.requests.at(-1)).length, jobs(pi)], [before + 2, 1, []]);
});

for (const [when, reply] of Object.entries({ "calls a tool": call("ls", {}), "gives its last answer": "done" })) {
  test(`a job that ends while the model ${when} joins that run once`, async (t) => {
    const pi = await open(t);
    pi.world.script = async ({ turn }) => {
      if (turn !== 1) return turn === 0 ? call("bash", HELD) : "seen";
      pi.write({ go: "" });
      await until(() => jobs(pi).length === 0);
      return reply;
    };
    await pi.session.prompt("go");
    assert.deepEqual(
      pi.requests.map((request) => resultsIn(request).length),
      [0, 0, 1],
    );
  });
}

test("Esc loses no result and does not restart the agent", async (t) => {
  const pi = await open(t, { script: ({ turn }) => (turn === 0 ? call("bash", HELD) : { silent: true }) });
  const run = pi.session.prompt("go");
  await until(() => pi.requests.length === 2);
  pi.write({ go: "" });
  await until(() => jobs(pi).length === 0);
  await pi.session.abort();
  await run;
  pi.world.script = () => "ok";
  await pi.session.prompt("again");
  assert.deepEqual([pi.requests.length, resultsIn(pi.requests[2]).length], [3, 1]);
});

test("the call returns when the shell exits, though a child keeps printing; the child ends with the conversation", async (t) => {
  const pi = await open(t);
  const { text, details } = await pi.tool("bash", {
    command: "(while :; do echo x; sleep 0.01; done) & echo $! > pid",
  });
  assert.deepEqual([details.jobId, /code/.test(text)], [undefined, false]);
  assert.ok(alive(pi.read("pid")));
  await pi.close();
  assert.ok(!alive(pi.read("pid")));
});

test("timeout ends the whole tree, in the foreground and in the background", async (t) => {
  const pi = await open(t);
  const command = "setsid sleep 99 & echo $! > pid; echo started; wait";
  assert.equal(
    (await pi.tool("bash", { command, timeout: 0.3 })).text,
    "started\n\n\nCommand timed out after 0.3 seconds",
  );
  assert.ok(!alive(pi.read("pid")));
  await pi.tool("bash", { command, timeout: 0.6, yield_time_ms: 250 });
  await until(() => /timed out after 0.6 seconds/.test(pi.requests.at(-1).last));
  assert.ok(!alive(pi.read("pid")));
});

test("Esc ends a command that the call still waits for; stopping a job tells the model", async (t) => {
  const pi = await open(t);
  const result = pi.tool("bash", { command: "echo $$ > pid; sleep 99" });
  const pid = await pidIn(join(pi.cwd, "pid"));
  await pi.session.abort();
  assert.deepEqual([(await result).text, alive(pid)], ["Command aborted", false]);
  await pi.tool("bash", HELD);
  jobs(pi)[0].stop();
  await until(() => /was stopped by the user/.test(pi.requests.at(-1).last));
});

test("a codemode script gets pi's fields, and a job id only if it names a wait", async (t) => {
  const pi = await open(t);
  const code = `const a = await tools.bash({ command: "echo hi; exit 2" });
    const b = await tools.bash({ command: "sleep 9", yield_time_ms: 250 });
    return [a.output, a.exit_code, a.truncated, b.job_id].join("|");`;
  assert.match((await pi.tool("codemode", { code })).text, /hi\n\|2\|false\|job-/);
});

test("a reopened conversation is told once of the jobs that ended with its last pi", async (t) => {
  const world = await makeWorld(t);
  const sessionManager = SessionManager.inMemory(world.cwd);
  const first = await open(t, { world, sessionManager });
  const { details } = await first.tool("bash", HELD);
  await first.close();
  for (const _ of [1, 2]) {
    const later = await open(t, { world, sessionManager });
    await later.session.prompt("hello");
    await later.close();
  }
  const told = world.requests.at(-1).messages.filter(({ text }) => text.includes(`${details.jobId} ended without`));
  assert.equal(told.length, 1);
});

test("old logs expire and new ones stay", async (t) => {
  const pi = await open(t);
  writeFiles(pi.data("job-logs"), { "job-old.stdout.log": "x", "job-new.stdout.log": "x" });
  utimesSync(pi.data("job-logs", "job-old.stdout.log"), 1, 1);
  await pi.tool("bash", { command: "true" });
  await until(() => !existsSync(pi.data("job-logs", "job-old.stdout.log")));
  assert.ok(existsSync(pi.data("job-logs", "job-new.stdout.log")));
});

test("at an exploration limit of 8 the sixth read warns and the ninth is refused; a new run starts afresh", async (t) => {
  const pi = await open(t, { settings: { drydock: { bash: { explorationLimit: 8 } } } });
  const commands = [...Array(8).fill("git status | head"), "touch b", "cat a.js > c", "ls"];
  pi.world.script = ({ turn }) => (commands[turn] ? call("bash", { command: commands[turn] }) : "ok");
  await pi.session.prompt("go");
  const kinds = pi.results().map(({ text }) => (/^Not run/.test(text) ? "R" : /\d of 8/.test(text) ? "w" : "."));
  assert.equal(kinds.join(""), ".....www..R");
  assert.equal((await pi.tool("bash", { command: "cat a.js" })).text, "one\n");
});

test("the twin of a short command is pointed to that call, since no job will report", async (t) => {
  const pi = await openSession(t, { features: ["bash"] });
  const twice = ["bash", { command: "sleep 1; echo once" }];
  const [first, second] = await pi.callTools(twice, twice);
  assert.equal(first.text, "once\n");
  assert.match(second.text, /Use the result of the call that started it/);
});
