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

test("an option that would be lost or cut short is refused, and -- lets the same words through", () => {
  for (const [why, ...typed] of [
    [/whole command in quotes/, "--check `npm test` Fix", "--check 「npm test」 Fix", "--check (npm test) Fix"],
    [/whole command in quotes/, "--check CI=1 npm test Fix", "--check cd web && make Fix", "--check env A=1 make Fix"],
    [/whole command in quotes/, "--check ./run.sh test Fix", "--check rails test Fix", "--check mvn package Fix"],
    [/whole command in quotes/, "--check gradle :app:test Fix", "--check pytest a.py::b Fix", "--check make V=1 Fix"],
    [/whole command in quotes/, '--check "a" && "b" Fix', '--check "grep "a b" f" Fix', "--check --budget 5k Fix"],
    [/whole command in quotes/, '--check "npm test": fix the "cart" page', "--check flow: add Fix"],
    [/two hyphens/, '—check "npm test" Fix', "–budget $5 Fix", "-time 30m Fix", "--time 5m —budget=5k Fix"],
    [/before the objective/, 'Fix it --check "npm test"', "Fix it --budget $5", "--budget 5k Fix it --time 30m"],
    [/as one word/, "--budget 5 dollars Fix", "--budget 500 k Fix", "--budget 100 000 Fix", "--time 1h 30m Fix"],
  ])
    for (const it of typed) assert.throws(() => parseGoal(it, HERE), why, it);
  for (const [typed, objective] of [
    ["-- Add an option --time 30m", "Add an option --time 30m"],
    ["--check ./run.sh -- test the parser", "test the parser"],
    ["--check ./prüfen.sh Test the parser", "Test the parser"],
    ["--check flow:add-order Fix the user's list", "Fix the user's list"],
    [`--check "grep -q 'a b' f" test it`, "test it"],
    ["--check ./test.sh Build the importer", "Build the importer"],
    ["--check ./test.sh build the importer", "build the importer"],
    ["--check pytest Run the migration", "Run the migration"],
    ["--check pytest clean up the cart", "clean up the cart"],
    ["--check “make test” -v must print more", "-v must print more"],
    ['--check "npm test" --budget $5 Move the tests to node:test', "Move the tests to node:test"],
    ["--time 30m Make black --check src pass", "Make black --check src pass"],
    ["--budget 5k 404 pages need a title", "404 pages need a title"],
    ["Document --time and --budget options", "Document --time and --budget options"],
  ])
    assert.equal(parseGoal(typed, HERE).objective, objective);
  assert.equal(parseCheck(" `npm test`"), "npm test");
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
    ["req_8fK2mZq9LwX1 3f2a9c1b7d4e Foo@1b6d3586", "req_Zp01aaB7cQe4 91bc0de4a7f2 Foo@4554617c"],
    ["01ARZ3NDEKTSV4RRFFQ69G5FAV 0x7ffd1234", "01BX5ZZKBKACTAV9WEVGEMMVRZ 0x7ffd9876"],
    ["pod web-x2k9p, test_db_a8f3k2", "pod web-q8m4z, test_db_z91mq0"],
    ["Memory: 6.00 MB, heap 45MB, 812.3 runs/s", "Memory: 8.00 MB, heap 47MB, 612.3 runs/s"],
    ["20261231T040506Z log-20261231-040506", "20261231T040509Z log-20261231-040509"],
    ["[31/Dec/2026:04:05:06 +0000] [04:05]", "[31/Dec/2026:04:06:09 +0000] [04:06]"],
    ["I1231 04:05:06.123456   123 a.go:1]", "I1231 04:05:07.123456  4567 a.go:1]"],
    ['Time: 0,012 in 0,52 s time="0.012" took 123', 'Time: 0,015 in 1,61 s time="0.015" took 45'],
    ["#5 0.412 0.01user 0:00.51elapsed", "#5 0.533 0.02user 0:00.52elapsed"],
    ["#PID<0.123.0> [gw0] Thread-3", "#PID<0.145.0> [gw1] Thread-5"],
    ["FAIL a\nFAIL b\n..F.", "FAIL b\nFAIL a\nF..."],
    [newRunId("workflow"), newRunId("workflow")],
    ["1,200 tokens · $0.0040 · 3s", "1,350 tokens (and 90 read from cache) · $0.0051 · 4s"],
  ];
  for (const [a, b] of noise) assert.equal(withoutNoise(a), withoutNoise(b));
  const progress = [
    ["3 failed", "2 failed"],
    ["3 suites, 3 modules", "3 suites, 2 modules"],
    ["error TS2322 in utf8", "error TS2345 in utf8"],
    ["12.5% done", "25.5% done"],
    ["1,200 rows left", "1,100 rows left"],
    ["..F.F", "..F.."],
    ["a.ts:10:15", "a.ts:12:15"],
    ["expected 200, got 404", "expected 200, got 500"],
    ["/tmp/project/a.js", "/tmp/project/b.js"],
  ];
  for (const [a, b] of progress) assert.notEqual(withoutNoise(a), withoutNoise(b));
});
