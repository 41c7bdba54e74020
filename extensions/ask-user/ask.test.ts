import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeWorld, until } from "../../test/support/world.ts";
import { Form } from "./form.ts";
import { DESCRIPTION } from "./prompt.ts";
import { parameters } from "./schema.ts";

const options = (...labels) => labels.map((label) => ({ label }));
const STORE = { question: "Which store?", options: [{ label: "SQLite", description: "One file" }, { label: "Redis" }] };
const CHECKS = { question: "Which checks?", options: options("Lint", "Types", "Tests"), allow_multiple: true };
const NAME = { question: "Which name?", options: options("a", "b") };

/** Each step is a word of the row to choose, or the text for an editor. */
async function session(t, steps = [], more = {}) {
  const pi = await openSession(t, { features: ["ask-user"], ...more });
  pi.screen.answer = ({ kind, body }) => {
    const step = steps.shift();
    return kind === "select" && typeof step === "string" ? body.find((row) => row.includes(step)) : step;
  };
  return pi;
}

test("the declaration stays under 750 bytes", () => {
  const declared = { type: "function", function: { name: "ask_user", description: DESCRIPTION, parameters } };
  assert.ok(JSON.stringify(declared).length < 750);
});

test("plain dialogs take one pick, several picks with text, and text alone [quick]", async (t) => {
  const many = ["Tests", "Types", "Lint", "Types", "Other", "e2e", "Done"];
  const pi = await session(t, ["Redis", ...many, "Other", undefined, "Other", " ", "Other", "2\nlines"]);
  const { text } = await pi.tool("ask_user", { questions: [STORE, CHECKS, NAME] });
  assert.deepEqual(text.split("\n"), [
    "The user answered:",
    ...["Q1. Which store?", "  Chose 2: Redis"],
    ...["Q2. Which checks?", "  Chose 1: Lint", "  Chose 3: Tests", "  Typed their own answer: e2e"],
    ...["Q3. Which name?", "  Typed their own answer: 2", "  lines"],
  ]);
});

test("the older call, JSON text and bare labels are all asked", async (t) => {
  const pi = await session(t, ["Redis", "Redis", "Redis"]);
  for (const args of [
    STORE,
    { questions: JSON.stringify([STORE]) },
    { ...STORE, options: [{ label: "SQLite", description: null }, "Redis"] },
  ]) {
    assert.match((await pi.tool("ask_user", args)).text, /Chose 2: Redis/);
  }
});

test("a bad call is refused by name and shows nothing", async (t) => {
  const pi = await session(t);
  const cases = [
    [{}, /questions/],
    [{ questions: Array(6).fill(STORE) }, /at most 5/],
    [{ ...STORE, options: options("only") }, /at least 2/],
    [{ ...STORE, options: options("a", " ") }, /options\[1\]\.label is blank/],
    [{ ...STORE, question: "x".repeat(10_001) }, /the limit is 10000/],
    [{ questions: '[{"question": "cut' }, /not valid JSON/],
  ];
  for (const [args, reason] of cases) {
    const { isError, text } = await pi.tool("ask_user", args);
    assert.ok(isError);
    assert.match(text, reason);
  }
  assert.deepEqual(pi.screen.dialogs, []);
});

test("dismissed and never shown are different results", async (t) => {
  const pi = await session(t);
  assert.match((await pi.tool("ask_user", STORE)).text, /dismissed/);
  const headless = await session(t, [], { ui: false, world: pi.world });
  assert.match((await headless.tool("ask_user", STORE)).text, /never shown/);
});

test("an abort with the editor open ends the call and frees the dialog queue", async (t) => {
  const pi = await session(t, ["Other", new Promise(() => {})]);
  const result = pi.tool("ask_user", STORE);
  await until(() => pi.screen.dialogs.length === 2);
  await pi.session.abort();
  assert.equal((await result).details.status, "interrupted");
  assert.equal(await queueDialog(pi.dock, undefined, async () => "next"), "next");
});

async function form(t, questions, columns) {
  const asks = { ...call("ask_user", { questions }), text: "My findings." };
  const world = await makeWorld(t, { script: ({ last }) => (last === "go" ? asks : "noted") });
  const pi = await terminalPi(world, { columns });
  pi.enter("go");
  await pi.sees(/─ Question/);
  return { ...pi, result: async () => (await until(() => world.requests[1])).last };
}

test("the form keeps answers across questions, and does not submit while one is open", async (t) => {
  const pi = await form(t, [STORE, CHECKS, NAME], 80);
  pi.press("Right", "Space", "Down", "Down", "Space", "Right", "Down", "Down", "Enter");
  await pi.sees(/Type an answer, or/);
  pi.press("one two", "C-j", "three");
  await pi.sees(/one two\s+three/);
  pi.press("Enter");
  await pi.sees(/Question 1\/3 ○●●.*no answer yet/s);
  pi.press("Down", "Enter");
  await pi.sees(/\[x\] 1\. Lint.*\[ \] 2\. Types.*\[x\] 3\. Tests/s);
  pi.press("Enter", "Enter");
  assert.match(await pi.result(), /2: Redis.*1: Lint\n {2}Chose 3: Tests.*own answer: one two\n {2}three$/s);
  await pi.sees(/2\. Redis.*typed: one two three/s);
});

test("a digit picks its option and Enter goes on; in the free text it is text", () => {
  const answersTo = (questions, ...keys) => {
    let given = null;
    const form = new Form({ requestRender() {} }, {}, questions, (answers) => {
      given = answers;
    });
    for (const key of keys) form.handleInput(key);
    return given?.map(({ chosen, typed }) => typed || chosen.map(({ number }) => number).join());
  };
  const [enter, down] = ["\r", "\x1b[B"];
  for (const two of ["2", "\x1b[50u", "\x1b[57401u", "\x1bOr"]) assert.deepEqual(answersTo([STORE], two, enter), ["2"]);
  assert.equal(answersTo([STORE, STORE], "2", enter), undefined);
  assert.deepEqual(answersTo([STORE, CHECKS], "1", "2", enter, "3", "2", "1", "2", enter), ["2", "1,3"]);
  for (const missing of ["0", "9"]) assert.equal(answersTo([STORE], missing, enter, enter), undefined);
  assert.equal(answersTo([STORE], ..."use 2 of them", enter), undefined);
  assert.deepEqual(answersTo([STORE], ..."no 1", enter, "2", enter), ["2"]);
  assert.deepEqual(answersTo([STORE], "9", enter, "2", enter), ["2"]);
  assert.deepEqual(answersTo([STORE], "2", down, "1", "2", enter), ["12"]);
});

test("at 40 columns every word of a long question can be read, under the conversation", async (t) => {
  const words = (name, n) => Array.from({ length: n }, (_, at) => `${name}${at}. 日本`).join(" ");
  const long = [..."abcde"].map((name) => ({ label: `\x1b[2J${name}\tlabel`, description: words(name, 40) }));
  const pi = await form(t, [{ question: words("q", 60), options: long }, STORE], 40);
  let screen = pi.screen();
  let seen = screen;
  while (!/→ \( \) Other/.test(screen)) {
    assert.match(screen, /My findings/);
    const before = screen.slice(screen.indexOf("─ Question"));
    pi.press("Down");
    screen = await pi.waitFor((now) => !now.includes(before));
    seen += screen;
  }
  for (const word of [words("q", 60), ...long.map((it) => it.description)].join(" ").split(" ")) {
    assert.ok(seen.includes(word), word);
  }
  pi.type(`${words("t", 40)} END`);
  await pi.sees(/My findings.*END/s);
  pi.press("Escape");
  assert.match(await pi.result(), /dismissed/);
});

test("an abort closes the form and gives the keyboard back", async (t) => {
  const world = await makeWorld(t, { script: ({ last }) => (last === "go" ? call("ask_user", STORE) : "noted") });
  const aborter = join(world.home, "aborter.ts");
  writeFileSync(
    aborter,
    'export default (pi) => pi.on("session_start", (_, ctx) => { process.on("SIGUSR2", () => ctx.abort()); });',
  );
  const pi = await terminalPi(world, { args: [...WITH_PACKAGE, "--extension", aborter] });
  pi.enter("go");
  await pi.sees(/─ Question/);
  process.kill(pi.pid, "SIGUSR2");
  assert.doesNotMatch(await pi.sees(/Interrupted/), /─ Question/);
  pi.enter("again");
  await pi.sees(/noted/);
});
