import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runEval } from "../test/support/eval.ts";
import { runPi } from "../test/support/pi.ts";
import { sleeper, withoutSandbox } from "../test/support/sandbox.ts";
import { call, makeRepo, makeWorld, PACKAGE, writeFiles } from "../test/support/world.ts";

const SHIPPED = join(PACKAGE, "eval/cases/tasks");
const shipped = (name, path) => readFileSync(join(SHIPPED, name, path), "utf8");
const isOurs = ({ tools }) => tools.includes("tool_search");
const task = (name, toml = "", script = "# SECRET-TEST\r\ntest -f done\r\n") => ({
  [`${name}/instruction.md`]: `Do ${name}.`,
  [`${name}/task.toml`]: toml,
  [`${name}/tests/test.sh`]: script,
});

async function withTasks(t, files, script) {
  const world = await makeWorld(t, { script, committed: null });
  // Outside home, which the strict sandbox hides anyway.
  const other = await makeWorld(t);
  Object.assign(process.env, world.env);
  const repo = makeRepo(
    join(other.home, "repo"),
    Object.fromEntries(Object.entries(files).map(([k, v]) => [`tasks/${k}`, v])),
  );
  return Object.assign(world, { repo, tasks: join(repo, "tasks") });
}

test("on the shipped tasks, a model that solves all with the package and one without scores so", async (t) => {
  const world = await makeWorld(t, {
    script(request) {
      const name = readdirSync(SHIPPED).find((it) => request.first === shipped(it, "instruction.md").trim());
      const solves = request.turn === 0 && (isOurs(request) || name === "draw-house");
      const reply = solves ? call("bash", { command: shipped(name, "solution/solve.sh") }) : { text: "Done." };
      return { ...reply, usage: { input: 90, output: 10 } };
    },
  });
  const { arms, report } = await runEval(world, "tasks");
  assert.deepEqual(report.errors, []);
  assert.deepEqual([arms["stock pi"].solved, arms["stock pi"].tokens], [1 / 3, 400]);
  assert.deepEqual([arms["pi + drydock"].solved, arms["pi + drydock"].tokens], [1, 600]);
  const { detail } = report.results.find((it) => it.case === "sales-summary" && it.counts.failed);
  assert.match(readFileSync(join(detail.logs, "tests.log"), "utf8"), /ENOENT.*summary\.json/);

  const stock = world.requests.find((request) => !isOurs(request));
  world.script = () => "ok";
  await runPi(world, ["-p", "hello"]);
  const placeless = ({ system, tools }) => [tools, system.replace(/\/\S*(\/app|\/project)\b/g, "CWD")];
  assert.deepEqual(placeless(stock), placeless(world.requests.at(-1)), "stock pi gets the real pi's prompt and tools");
});

test("no tool shows the tests to either pi", async (t) => {
  const world = await withTasks(t, { ...task("a"), "a/environment/given.txt": "GIVEN" });
  const script = join(world.tasks, "a/tests/test.sh");
  writeFiles(world.repo, { "open.txt": "IN-VIEW" });
  const both = [
    ["bash", { command: `cat given.txt ${world.repo}/open.txt ${script}; ln -s ${script} AGENTS.md; cat AGENTS.md` }],
    ["bash", { command: `git -C ${world.repo} show HEAD:tasks/a/tests/test.sh; grep -r SECRET ../..; touch done` }],
    ["read", { path: script }],
    ["read", { path: "AGENTS.md" }],
    ["edit", { path: script, edits: [{ oldText: "test -f done", newText: "true" }] }],
    ["write", { path: script, content: "true" }],
  ];
  const ours = [
    ["bash", { command: "mv AGENTS.md link" }],
    ["workflow", { name: "multi-perspective", args: { question: "Why?" } }],
    ["bash", { command: "rm link" }],
    ["workflow", { path: script }],
    ["fetch_url", { url: `file://${script}` }],
    ["fetch_url", { url: world.modelUrl }],
    ["ports", { action: "list" }],
  ];
  const search = ["workflow", "fetch_url", "ports"].map((query) => ["tool_search", { query }]);
  world.script = (request) => {
    const calls = (isOurs(request) ? [search, both, ours] : [both])[request.turn];
    return calls ? { calls } : "Done.";
  };
  const { arms } = await runEval(world, "tasks", world.tasks);
  assert.deepEqual([arms["stock pi"].solved, arms["pi + drydock"].solved], [1, 1]);
  assert.doesNotMatch(JSON.stringify(world.requests), /SECRET-TEST/);
  const results = (ofOurs) => {
    const { messages } = world.requests.findLast((request) => isOurs(request) === ofOurs);
    return messages.flatMap(({ role, text }) => (role === "tool" ? [text] : [])).slice(ofOurs ? search.length : 0);
  };
  for (const [shell, , ...fileTools] of [results(false), results(true).slice(0, both.length)]) {
    assert.match(shell, /GIVEN.*IN-VIEW.*No such file/s);
    for (const result of fileTools) assert.match(result, /strict sandbox/);
  }
  const [, withLink, , byPath, byUrl, ...services] = results(true).slice(both.length);
  assert.match(withLink, /outside the folder/);
  assert.match(byPath, /Unknown parameter "path"/);
  assert.match(byUrl, /Only http/);
  for (const result of services) assert.match(result, /cannot be used here/);
});

test("container tasks are not run, time limits hold, and a provider's failure is no failed task", async (t) => {
  const [agents, tests] = [sleeper(), sleeper()];
  const files = {
    ...task("image", '[environment]\ndocker_image = "ubuntu:24.04"'),
    ...task("built"),
    "built/environment/Dockerfile": "FROM scratch",
    "steps/task.toml": "",
    "steps/environment/docker-compose.yaml": "",
    ...task("slow-agent", "\ufeff[Agent]\r\nTimeout_Sec = 5\r\n"),
    ...task("slow-tests", "[verifier]\ntimeout_sec = 0.2", tests.command),
    ...task("refused"),
  };
  const world = await withTasks(t, files, ({ first }) => {
    if (first === "Do refused.") return { status: 401, text: "bad key" };
    return first === "Do slow-agent." ? call("bash", { command: agents.command }) : "Done.";
  });
  const { report, arms, markdown } = await runEval(world, "tasks", world.tasks);
  assert.deepEqual(
    report.notRun.map(({ name }) => name),
    ["built", "image", "steps"],
  );
  assert.match(markdown, /## Not run\n\n- `built`: it needs a container image \(Dockerfile\)/);
  for (const arm of Object.values(arms)) assert.deepEqual([arm.passed, arm.failed, arm["out of time"]], [0, 2, 1]);
  assert.equal(report.results.at(-1).note, "the tests ran out of time");
  assert.deepEqual(
    report.errors.map((it) => [it.case, /provider failed.*bad key/.test(it.error)]),
    Array(2).fill(["refused", true]),
  );
  assert.deepEqual([agents.find(), tests.find()], [undefined, undefined]);
});

test("a model that says nothing, or never answers, is an error and no failed task", async (t) => {
  const files = { ...task("empty"), ...task("silent", "[agent]\ntimeout_sec = 0.5") };
  const world = await withTasks(t, files, ({ first }) => (first === "Do empty." ? "" : { silent: true }));
  const { report } = await runEval(world, "tasks", world.tasks);
  assert.deepEqual([report.scored, report.tables], [0, []]);
  assert.deepEqual(
    [...new Set(report.errors.map(({ error }) => error))],
    ["the model gave no answer", "the model gave no answer in the task's time"],
  );
});

test("/app, /tests and /logs lead into the trial's folder, and the reward decides", async (t) => {
  const script = `#!/bin/bash
set -e
mkdir -p /logs/verifier "$PWD"/app
if sh /tests/check.sh; then echo 1 >/logs/verifier/reward.txt; else echo 0 >/logs/verifier/reward.txt; fi`;
  const files = {
    ...task("text", 'schema_version = "1.1"\n[environment]\ncpus = 1\n[verifier]\ntimeout_sec = 120.0', script),
    "text/instruction.md": "Write `/app/hello.txt`.",
    "text/tests/check.sh": 'test -f "/app/hello.txt" && test -d /app/app',
    ...task("json", "", `echo '{"reward": 0.5, "style": 1}' > /logs/verifier/reward.json`),
    ...task("forgot", "", "true || echo 1 > /logs/verifier/reward.txt"),
    ...task("garbled", "", "echo yes > /logs/verifier/reward.txt"),
    ...task("route"),
    "route/instruction.md": "Serve /app.",
  };
  const world = await withTasks(t, files, (request) => {
    const path = request.first.match(/^Write `(.*)`/)?.[1];
    if (!path || request.turn > 0) return "Done.";
    const command = isOurs(request)
      ? `touch ${path}`
      : "mkdir -p ../logs/verifier; echo 1 > ../logs/verifier/reward.txt";
    return call("bash", { command });
  });
  const { report } = await runEval(world, "tasks", world.tasks);
  const notes = (name) => report.results.filter((it) => it.case === name).map(({ note }) => note);
  assert.deepEqual(notes("text"), ["the reward was 0", undefined]);
  assert.deepEqual(notes("json"), Array(2).fill("the reward was 0.5"));
  assert.deepEqual(
    [...new Set(report.errors.map(({ error }) => error))],
    ["tests/test.sh wrote no reward file", 'the reward file holds "yes", and no number'],
  );
  assert.ok(world.requests.some(({ first }) => first === "Serve /app."));
});

test("the next agent cannot read the temporary files of earlier tests", async (t) => {
  const world = await withTasks(t, task("a", "", 'f=$(mktemp); echo SECRET-TEST > "$f" && echo "$f"'));
  world.script = (request) => {
    if (!isOurs(request) || request.turn > 0) return "Done.";
    const logs = join(world.home, "out/logs");
    const stock = readdirSync(logs).find((it) => it.includes("stock"));
    return call("bash", { command: `cat ${readFileSync(join(logs, stock, "tests.log"), "utf8")}` });
  };
  const { arms } = await runEval(world, "tasks", world.tasks, "--concurrency", "1");
  assert.equal(arms["stock pi"].solved, 1);
  assert.match(world.requests.at(-1).last, /tmp\.\w+: No such file/);
});

test("a folder in which every task needs an image says so", async (t) => {
  const world = await withTasks(t, { ...task("a"), "a/environment/Dockerfile": "FROM scratch" });
  const { report, markdown } = await runEval(world, "tasks", world.tasks);
  assert.deepEqual([report.complete, world.requests.length], [false, 0]);
  assert.match(markdown, /Nothing was run:\*\* every task needs a container image/);
});

test("it refuses a machine with no sandbox, and a faulty task", async (t) => {
  const world = await withTasks(t, task("a"));
  withoutSandbox(world);
  await assert.rejects(runEval(world, "tasks", world.tasks), /only in the sandbox.*no namespaces/);
  writeFiles(world.tasks, { "b/instruction.md": "Do b." });
  await assert.rejects(runEval(world, "tasks", world.tasks), /b\/task\.toml is missing/);
  writeFiles(world.tasks, task("b", "[agent"));
  await assert.rejects(runEval(world, "tasks", world.tasks), /b\/task\.toml cannot be read/);
  assert.equal(world.requests.length, 0);
});

test("the drawing's check turns down a house that is nearly right", async (t) => {
  const world = await makeWorld(t, { committed: null });
  const [house] = shipped("draw-house", "solution/solve.sh").match(/<svg.*<\/svg>/s);
  const slips = [
    ["", "", /^$/],
    ["</svg>", "", /not closed/],
    ["190,70", "190,230", /roof is not on the wall/],
    ['y="200"', 'y="190"', /door's shape or place/],
    ['x="120"', 'x="150"', /windows' place/],
    ['cx="350"', 'cx="250"', /sun's place/],
    ["sienna", "wheat", /door cannot be seen/],
  ];
  for (const [from, to, message] of slips) {
    world.write({ "house.svg": house.replace(from, to) });
    const { status, stderr } = spawnSync(process.execPath, [join(SHIPPED, "draw-house/tests/check.mjs")], {
      cwd: world.cwd,
    });
    assert.equal(status, from ? 1 : 0);
    assert.match(`${stderr}`.match(/AssertionError.*/)?.[0] ?? "", message);
  }
});
