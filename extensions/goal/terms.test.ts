import assert from "node:assert/strict";
import { test } from "node:test";
import { newRunId } from "../../lib/work/lanes/records.ts";
import { makeWorld, writeFiles } from "../../test/support/world.ts";
import { parseCheck, parseGoal } from "./arguments.ts";
import { withoutNoise } from "./noise.ts";

const HERE = import.meta.dirname;

test("curly quotes of every kind are quotes", () => {
  for (const [open, close] of ["“”", "‘’", "„“", "„”", "””", "‚‘", "«»", "»«", "‹›", "＂＂", '“"', '"”', "‘'"]) {
    const { check, objective } = parseGoal(`--check ${open}make test${close} Fix the user’s build`, HERE);
    assert.deepEqual([check, objective], ["make test", "Fix the user’s build"]);
    assert.equal(parseCheck(` ${open}make test${close}`), "make test");
  }
  assert.equal(parseGoal("--check “grep ‘a b’ f” go", HERE).check, "grep 'a b' f");
  assert.equal(parseGoal('--check "grep “a” f" go', HERE).check, "grep “a” f");
  for (const check of ['"./my script"', "make", "npm test"]) assert.equal(parseCheck(check), check);
  assert.throws(() => parseGoal("--check “make test Fix it", HERE), /unfinished option/);
});

test("an unquoted runner whose next word belongs to it needs quotes", async (t) => {
  const { cwd } = await makeWorld(t);
  writeFiles(cwd, {
    Makefile: "pause := 1\nall:\n\ttrue\ntest smoke: all\n\tfalse\n",
    justfile: "@unit arg='x':\n  false\n",
    "Taskfile.yml": "version: '3'\ntasks:\n  db:test:\n    cmds: [false]\n",
    "tests/a.py": "",
  });
  const commands = ["make test", "make smoke", "just unit", "task db:test", "npm test", "npm run test", "cargo test"];
  for (const command of [...commands, "go test", "./gradlew check", "pytest tests", "pytest -q", "python3 -m pytest"]) {
    for (const lead of ["--check ", "--budget 5k --CHECK="]) {
      const asksForQuotes = ({ message }) => message.includes(`--check "${command}"`);
      assert.throws(() => parseGoal(`${lead}${command} Fix the build`, cwd), asksForQuotes, command);
    }
  }
  for (const [typed, check] of [
    ["--check make Fix the build", "make"],
    ["--check make pause less", "make"],
    ["--check make -- test the parser", "make"],
    ["--check make --time 5m test the parser", "make"],
    ["--check just lint less", "just"],
    ["--check pytest Fix it", "pytest"],
    ["explain --check make test", undefined],
  ]) {
    assert.equal(parseGoal(typed, cwd).check, check);
  }
});

test("budgets in money, and durations", () => {
  for (const [typed, key, value] of [
    ["--budget $5", "costBudget", 5],
    ["--budget=$0.50", "costBudget", 0.5],
    ["--budget 5$", "costBudget", 5],
    ["--budget 1m --budget $1,000", "costBudget", 1000],
    ["--time 30m", "timeLimitMs", 1_800_000],
    ["--time 1h30m", "timeLimitMs", 5_400_000],
    ["--time 90s", "timeLimitMs", 90_000],
    ["--time 1.5H", "timeLimitMs", 5_400_000],
  ]) {
    assert.equal(parseGoal(`${typed} go`, HERE)[key], value);
  }
  for (const bad of ["$0", "$-1", "$", "$5k", "€5", "$0,50", "90s"])
    assert.throws(() => parseGoal(`--budget ${bad} go`, HERE), /is no budget/);
  for (const bad of ["30", "0s", "5ms", "999h", "soon", "-5m"])
    assert.throws(() => parseGoal(`--time ${bad} go`, HERE), /is no time limit/);
  assert.throws(() => parseGoal("--time 1m --time 2m go", HERE), /repeated/);
});

test("times, ports, pids and temporary names are noise; counts, lines and files are not", () => {
  const noise = [
    ["2026-01-02T03:04:05.678Z", "2026-01-03T13:14:15.001Z"],
    ["[9:59:59 AM]", "[12:00:01 PM]"],
    ["Wed Dec 30 23:59:59 UTC 2026", "Thu Dec 31 00:00:01 UTC 2026"],
    ["at 1767076800123", "at 1767076809999"],
    ["took 59.2s", "took 1m 3s"],
    ["in 980 ms", "in 1.02 seconds"],
    ["real 0m1.002s", "real 0m1.417s"],
    ["duration_ms: 1.5", "duration_ms: 22.25"],
    ["127.0.0.1:40123 [::1]:4012 :::3001", "127.0.0.1:51999 [::1]:5199 :::3002"],
    ["http://localhost:4000/a port 4000", "http://localhost:4001/a port 4001"],
    ["(node:12) pid=12 app[123]: x", "(node:345) pid=345 app[3456]: x"],
    ["/tmp/run-aB3x/a.js /tmp/pytest-of-me/pytest-1/a", "/tmp/run-Zq91/a.js /tmp/pytest-of-me/pytest-2/a"],
    ["job-0a1b2c run-0a1b2c", "job-ffee00 run-ffee00"],
    [newRunId("workflow"), newRunId("workflow")],
    ["1,200 tokens · $0.0040 · 3s", "1,350 tokens (and 90 read from cache) · $0.0051 · 4s"],
  ];
  for (const [a, b] of noise) assert.equal(withoutNoise(a), withoutNoise(b));
  const progress = [
    ["3 failed", "2 failed"],
    ["3 suites, 3 modules", "3 suites, 2 modules"],
    ["a.ts:10:15", "a.ts:12:15"],
    ["expected 200, got 404", "expected 200, got 500"],
    ["/tmp/project/a.js", "/tmp/project/b.js"],
  ];
  for (const [a, b] of progress) assert.notEqual(withoutNoise(a), withoutNoise(b));
});
