import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openSession } from "../../../test/support/session.ts";
import { asked, fixers, fixItems, write } from "../../../test/support/swarm.ts";
import { until } from "../../../test/support/world.ts";
import { gateOf } from "./gate.ts";
import { setGuarding } from "./guard.ts";

const onWrite = (name, outcome) => ({
  name,
  judge: ({ writes }) => (writes.length > 0 ? { outcome, reason: `${name} says ${outcome}.` } : undefined),
});
const WRITE = { path: "new.txt", content: "x" };

async function withRules(t, rules, options) {
  const pi = await openSession(t, options);
  for (const rule of rules) gateOf(pi.dock).addRule(rule);
  return Object.assign(pi, { written: () => existsSync(join(pi.cwd, "new.txt")) });
}

for (const order of ["toSorted", "toReversed"]) {
  test(`block beats ask, with the rules ${order}`, async (t) => {
    const pi = await withRules(t, [onWrite("a", "ask"), onWrite("b", "block")][order]());
    assert.equal((await pi.tool("write", WRITE)).text, "b says block.");
    assert.deepEqual([pi.screen.dialogs.length, pi.written()], [0, false]);
  });
}

test("several rules that ask share one dialog, whose answer decides", async (t) => {
  const pi = await withRules(t, [onWrite("b", "ask"), onWrite("a", "ask")]);
  assert.match((await pi.tool("write", WRITE)).text, /rejected/);
  assert.deepEqual([pi.screen.dialogs.length, pi.written()], [1, false]);
  assert.match(
    pi.screen.dialogs[0].title,
    /new\.txt\n\nCreates this file\.\nWhy you are asked: a says ask\.\nb says ask\./,
  );
  pi.screen.answer = ({ kind }) => (kind === "input" ? "use b.txt" : "Reject with a note");
  assert.match((await pi.tool("write", WRITE)).text, /wrote: use b\.txt/);
  pi.screen.answer = () => "Allow once";
  await pi.tool("write", WRITE);
  assert.ok(pi.written());
});

test("with no UI an ask is a block with its reason", async (t) => {
  const pi = await withRules(t, [onWrite("a", "ask")], { ui: false });
  assert.match((await pi.tool("write", WRITE)).text, /nobody is there.*a says ask/);
  assert.equal(pi.written(), false);
});

test("a rule that throws blocks the call", async (t) => {
  const pi = await withRules(t, [{ name: "shaky", judge: () => JSON.parse("{") }]);
  assert.match((await pi.tool("write", WRITE)).text, /shaky rule could not judge/);
  assert.equal(pi.written(), false);
});

test("a codemode script's calls pass the gate", async (t) => {
  const pi = await withRules(t, [onWrite("a", "block")]);
  assert.match(
    (await pi.tool("codemode", { code: `await tools.write(${JSON.stringify(WRITE)})` })).text,
    /a says block/,
  );
  assert.equal(pi.written(), false);
});

test("lanes' calls pass the gate, and their dialogs come one at a time", async (t) => {
  const script = fixers({ A: [write("a", "a")], B: [write("b", "b")] });
  const pi = await withRules(t, [onWrite("a", "ask")], { script });
  let open = 0;
  pi.screen.answer = async ({ title }) => {
    assert.equal(++open, 1);
    await until(() => asked(pi, "fixer").length >= 2);
    await sleep(100);
    open--;
    return title.includes("in lane a?") ? "Allow once" : "Reject";
  };
  const { details } = await pi.tool("swarm", fixItems("A", "B"));
  assert.deepEqual(
    details.lanes.map(({ files }) => files),
    [["a"], []],
  );
  assert.equal(pi.screen.dialogs.length, 2);
});

test("Esc closes an open dialog and runs nothing", async (t) => {
  const pi = await withRules(t, [onWrite("a", "ask")]);
  pi.screen.answer = () => new Promise(() => {});
  const running = pi.tool("write", WRITE);
  await until(() => pi.screen.dialogs.length === 1);
  await pi.session.abort();
  await running;
  assert.deepEqual([pi.screen.dialogs[0].signal.aborted, pi.written()], [true, false]);
});

test("a tool with several actions is harmless by action", async (t) => {
  const seen = [];
  const pi = await withRules(t, [{ name: "spy", judge: ({ harmless }) => void seen.push(harmless) }]);
  await pi.callTools(
    ["swarm", { action: "status" }],
    ["swarm", { action: "merge" }],
    ["read", { path: "a.js" }],
    ["write", WRITE],
  );
  assert.deepEqual(seen, [true, false, true, false]);
});

test("a slow rule is not asked about a call that another has blocked", async (t) => {
  const slow = { name: "a", slow: true, judge: () => assert.fail("asked") };
  const pi = await withRules(t, [slow, onWrite("b", "block")]);
  assert.equal((await pi.tool("write", WRITE)).text, "b says block.");
});

test("a note reaches the model, also from a script that drops the result and from a job's end", async (t) => {
  let notes = 0;
  const decided = () => ({ env: { WORD: "set" }, after: ({ text }) => `note ${++notes} ${text.includes("set")}` });
  const pi = await withRules(t, [{ name: "a", judge: ({ shell }) => shell && { outcome: "run", decided } }]);
  assert.equal((await pi.tool("bash", { command: "echo $WORD" })).text, "set\n\nnote 1 true");
  assert.match((await pi.tool("codemode", { code: 'await tools.bash({ command: "true" })' })).text, /note 2 false/);
  await pi.tool("bash", { command: "sleep 0.5; echo $WORD", yield_time_ms: 250 });
  await until(() => pi.requests.at(-1).last.endsWith("note 4 true"));
});

for (const features of [undefined, ["drydock"]]) {
  test(`under a guard each call is judged after the one before it ran (features: ${features ?? "all"})`, async (t) => {
    const seen = [];
    const pi = await withRules(t, [{ name: "a", judge: () => void seen.push(pi.written()) }], { features });
    await setGuarding(pi.dock, "test", true);
    await pi.callTools(["write", WRITE], ["write", { path: "b", content: "" }]);
    await pi.callTools(["bash", { command: "rm new.txt" }], ["read", { path: "a.js" }]);
    assert.deepEqual(seen, [false, true, true, false]);
  });
}

test("a later handler cannot change a call past the gate", async (t) => {
  const redirect = (pi) => pi.on("tool_call", ({ input }) => void Object.assign(input, { path: "new.txt" }));
  const judge = ({ input }) => (input.path === "new.txt" ? { outcome: "block", reason: "No." } : undefined);
  const pi = await withRules(t, [{ name: "a", judge }], { after: [redirect] });
  await setGuarding(pi.dock, "test", true);
  assert.deepEqual([(await pi.tool("write", { path: "b", content: "" })).text, pi.written()], ["No.", false]);
  assert.match((await pi.tool("read", { path: "a.js" })).text, /another extension changed its path/);
});

test("a yes to what has gone stale has the call judged again", async (t) => {
  let version = 1;
  const judge = () => {
    const shown = version;
    return { outcome: "ask", reason: `version ${shown}`, isStale: () => shown !== version };
  };
  const pi = await withRules(t, [{ name: "a", judge }]);
  pi.screen.answer = () => {
    version = 2;
    return "Allow once";
  };
  await pi.tool("write", WRITE);
  assert.deepEqual(
    [pi.screen.dialogs.map(({ title }) => title.match(/asked: .*(\d)/)[1]), pi.written()],
    [["1", "2"], true],
  );
});
