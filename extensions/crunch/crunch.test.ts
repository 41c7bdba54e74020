import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Type } from "typebox";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { openSession } from "../../test/support/session.ts";
import { asked, fixers, fixItems } from "../../test/support/swarm.ts";
import { call, roleOf } from "../../test/support/world.ts";
import { explain } from "./explain.ts";
import { EXPLAIN } from "./prompt.ts";

const TEXT = "one\nsame\nsame\nsame\ntwo\n";
const EDIT = {
  path: "a.txt",
  edits: [
    { oldText: "one", newText: "ONE" },
    { oldText: "two", newText: "TWO" },
  ],
};
const REST = "Approve the rest of this run";
const write = (path) => ["write", { path, content: "x\n" }];
const isExplainer = ({ system }) => system === EXPLAIN;

/** `pi.run(calls, ...answers)` has the model make the calls, and the user give the answers in order. */
async function crunching(t, options = {}) {
  const features = ["crunch", "edit", "swarm"];
  const pi = await openSession(t, { features, committed: { "a.txt": TEXT }, ...options });
  await pi.command("/crunch on");
  pi.explainer = () => "It shouts.\nROWS: 0";
  pi.explained = () => pi.requests.filter(isExplainer);
  pi.has = (path) => existsSync(join(pi.cwd, path));
  pi.run = async (calls, ...answers) => {
    const seen = pi.results().length;
    const later = [];
    let isFirst = true;
    pi.screen.dialogs.length = 0;
    pi.screen.answer = (dialog) => (typeof answers[0] === "function" ? answers.shift()(dialog) : answers.shift());
    pi.world.script = (request) => {
      if (isExplainer(request)) return pi.explainer(request);
      if (roleOf(request) !== "main") return options.script(request);
      if (!isFirst) later.push(request.last);
      const reply = isFirst ? { calls } : "ok";
      isFirst = false;
      return reply;
    };
    toolsOf(pi.dock).declare(...calls.map(([name]) => name));
    await pi.session.prompt("Bitte ändere das");
    await pi.session.waitForIdle();
    assert.deepEqual(answers, []);
    const texts = pi.results().map(({ text }) => text);
    return { texts: texts.slice(seen), later, titles: pi.screen.dialogs.map(({ title }) => title) };
  };
  return pi;
}

const otherEdit = (pi) =>
  pi.registerTool({
    name: "edit",
    label: "edit",
    description: "Another package's",
    parameters: Type.Object({ path: Type.String() }, { additionalProperties: true }),
    execute: async (_id, { path, edits = [], patch }, _signal, _update, { cwd }) => {
      const old = readFileSync(join(cwd, path), "utf8");
      writeFileSync(join(cwd, path), patch ?? edits.reduce((text, it) => text.replace(it.oldText, it.newText), old));
      return { content: [{ type: "text", text: "theirs" }] };
    },
  });

const TOOLS = { ours: {}, "pi's": { env: { PI_EDIT_SAFE_DISABLE: "1" } }, another: { before: [otherEdit] } };
const CALLS = {
  direct: ["edit", EDIT],
  script: ["codemode", { code: `await tools.edit(${JSON.stringify(EDIT)})` }],
};
const SECOND_HUNK = ["Pick hunks", "Leave it out", "Apply this hunk"];

for (const [tool, options] of Object.entries(TOOLS)) {
  for (const [route, edit] of Object.entries(CALLS)) {
    test(`${tool} edit, ${route}: nothing is written but what the user took`, async (t) => {
      const pi = await crunching(t, options);
      const rejected = await pi.run([edit], "Reject");
      assert.match(rejected.titles[0], /-1 one\n\+1 ONE.*It shouts\.$/s);
      assert.match(rejected.texts[0], /rejected/);
      assert.deepEqual([pi.read("a.txt"), rejected.later.length], [TEXT, 1]);

      const picked = await pi.run([edit], ...SECOND_HUNK);
      assert.equal(pi.read("a.txt"), TEXT.replace("two", "TWO"));
      assert.match(picked.texts[0], /only 1 of 2 hunks.*-5 two\n\+5 TWO/s);
      assert.doesNotMatch(picked.texts[0], /ONE/);

      pi.write({ "a.txt": TEXT });
      const amended = await pi.run([edit], "Amend the new text", "Line 1: ONE", "Uno", "Apply with my amendments");
      assert.equal(pi.read("a.txt"), "Uno\nsame\nsame\nsame\nTWO\n");
      assert.match(amended.texts[0], /amended.*\+1 Uno/s);

      pi.write({ "a.txt": TEXT });
      const stopped = await pi.run([edit], "Reject with feedback", "too loud");
      assert.equal(stopped.later.length, 1);
      assert.match(stopped.later[0], /too loud.*new plan/s);
      await pi.run([edit], "Approve");
      assert.equal(pi.read("a.txt"), "ONE\nsame\nsame\nsame\nTWO\n");
    });
  }

  test(`${tool} edit, fix lane: feedback and picked hunks reach the lane`, async (t) => {
    const pi = await crunching(t, { ...options, script: fixers({ A: [call("edit", EDIT), call("edit", EDIT)] }) });
    const { titles } = await pi.run([["swarm", fixItems("A")]], "Reject with feedback", "less", ...SECOND_HUNK);
    assert.match(titles[0], /in lane a\?.*\+1 ONE.*It shouts/s);
    assert.match(asked(pi, "fixer")[1].last, /feedback: less/);
    assert.match(asked(pi, "fixer")[2].last, /only 1 of 2 hunks.*\+5 TWO/s);
    assert.deepEqual([pi.results()[0].details.lanes[0].files, pi.read("a.txt")], [["a.txt"], TEXT]);
  });
}

for (const tool of ["ours", "pi's"]) {
  test(`${tool} edit: picked hunks keep a BOM and CRLF, and a call that would fail opens no dialog`, async (t) => {
    const saved = `\ufeff${TEXT.replaceAll("\n", "\r\n")}`;
    const pi = await crunching(t, { ...TOOLS[tool], changed: { "a.txt": saved } });
    await pi.run([["edit", EDIT]], ...SECOND_HUNK);
    assert.equal(pi.read("a.txt"), saved.replace("two", "TWO"));
    const { texts, titles } = await pi.run([["edit", { path: "a.txt", edits: [{ oldText: "zzz", newText: "" }] }]]);
    assert.match(texts[0], /^a\.txt was not changed\. .*not (found|find)/);
    assert.deepEqual(titles, []);
  });
}

test("another package's unknown arguments are reviewed as they are [quick]", async (t) => {
  const pi = await crunching(t, TOOLS.another);
  const { titles } = await pi.run([["edit", { path: "a.txt", patch: "new" }]], "Approve");
  assert.match(titles[0], /\npatch: new\n/);
  assert.deepEqual(
    [pi.screen.dialogs[0].body, pi.read("a.txt")],
    [["Approve", "Reject", "Reject with feedback", REST], "new"],
  );
});

test("a write can be picked from and amended, and leaving a choice goes back", async (t) => {
  const pi = await crunching(t);
  const whole = ["write", { path: "a.txt", content: "ONE\nsame\nsame\nsame\nTWO\n" }];
  const back = ["Pick hunks", undefined, "Amend the new text", undefined, "Reject with feedback", undefined];
  assert.match((await pi.run([whole], ...back, "Pick hunks", "Leave it out", "Leave it out")).texts[0], /rejected/);
  await pi.run([whole], ...SECOND_HUNK);
  await pi.run([write("b")], "Amend the new text", ({ body }) => `${body}y`);
  assert.deepEqual([pi.read("a.txt"), pi.read("b")], [TEXT.replace("two", "TWO"), "xy\n"]);
});

test("a file that changed under the dialog is reviewed again, from the model's own call", async (t) => {
  const pi = await crunching(t);
  const meddle = () => pi.write({ "a.txt": `mine\n${TEXT}` }) || "Apply this hunk";
  const { titles } = await pi.run([["edit", EDIT]], "Pick hunks", "Leave it out", meddle, "Approve");
  assert.match(titles.at(-1), /\+2 ONE.*changed meanwhile/s);
  assert.equal(pi.read("a.txt"), "mine\nONE\nsame\nsame\nsame\nTWO\n");
});

test("the explaining model gets the user's words; on silence or failure a plain summary stands in", async (t) => {
  const pi = await crunching(t, { settings: { drydock: { crunch: { timeoutSeconds: 1 } } } });
  for (const reply of [{ silent: true }, { status: 500 }, "ROWS: 1"]) {
    pi.explainer = () => reply;
    const { titles } = await pi.run([["edit", EDIT]], undefined);
    assert.match(titles[0], /Edits a\.txt: 2 lines added, 2 removed\. \(No explanation: /);
  }
  assert.match(pi.explained()[0].first, /Bitte ändere das.*\[1\] \+1 ONE/s);
  assert.equal(pi.read("a.txt"), TEXT);
});

test("a secret file's text reaches no explaining model, and the user's amendment no model at all", async (t) => {
  const pi = await crunching(t, { committed: { ".env": "KEY=old\n" } });
  symlinkSync(".env", join(pi.cwd, "link"));
  const { titles } = await pi.run([write(".env"), write("link")], "Reject", "Amend the new text", "KEY=hunter2");
  assert.match(titles[0], /holds secrets/);
  assert.deepEqual([pi.explained().length, pi.read(".env")], [0, "KEY=hunter2\n"]);
  assert.doesNotMatch(JSON.stringify(pi.requests), /hunter2|KEY=old/);
});

test("a plain dialog has the whole change, and pages through a very tall one", async (t) => {
  const pi = await crunching(t);
  const rows = (length) => ["write", { path: "b", content: Array.from({ length }, (_, n) => `row${n}\n`).join("") }];
  assert.match((await pi.run([rows(70)], "Reject")).titles[0], /row0\n.*row69\nIt shouts\.$/s);
  const pages = ["Show all of it", ...Array(3).fill("Next page"), "Back", "Reject"];
  const { titles } = await pi.run([rows(200)], ...pages);
  assert.match(titles[0], /NOT SHOWN: 5 lines\nIt shouts/);
  assert.match(titles[4], /page 4 of 4.*row199$/s);
});

test("only a sound pick of rows is taken", async (t) => {
  const pi = await crunching(t);
  const change = { summary: "", rows: Array.from({ length: 70 }, (_, n) => `+${n} row`) };
  const picksFor = async (rows) => {
    pi.world.script = () => `Rows.\nROWS: ${rows}`;
    return (await explain(pi.dock, "current", change)).picks;
  };
  assert.deepEqual(await picksFor("15, 2"), [2, 15]);
  for (const rows of ["70", "1.5", "-1", "", "1, x", [...Array(13).keys()].join()])
    assert.equal(await picksFor(rows), undefined);
});

test("the rest of a run is approved until the agent settles, and other rules still hold", async (t) => {
  const pi = await crunching(t);
  const verdicts = { d: { outcome: "block", reason: "No d." }, e: { outcome: "ask", reason: "Other asks." } };
  gateOf(pi.dock).addRule({ name: "other", judge: ({ input }) => verdicts[input.path] });
  const { titles } = await pi.run([..."bcde"].map(write), REST, "Reject");
  assert.deepEqual([[..."bcde"].filter(pi.has), pi.explained().length], [["b", "c"], 1]);
  assert.doesNotMatch(titles[1], /Crunch/);
  assert.deepEqual(pi.screen.statuses.slice(-2), ["crunch: run approved", "crunch: edits ask first"]);
  const code = `await Promise.all(["f", "g", "h"].map((path) => tools.write({ path, content: "" })))`;
  assert.equal((await pi.run([["codemode", { code }]], REST)).titles.length, 1);
  assert.deepEqual([..."fgh"].filter(pi.has), [..."fgh"]);
});

test("a prompt in mid-run ends the approval, and a background lane has its own", async (t) => {
  const pi = await crunching(t);
  const [one, two] = ["one", "two"].map((label) => ({ label, background: true, writeRoot: pi.cwd }));
  const inLane = (lane) =>
    gateOf(pi.dock).decide({ id: "x", tool: "write", input: { path: "l", content: "" }, cwd: pi.cwd, lane });
  const meanwhile = {
    c: () => inLane(two),
    d: () => pi.session.prompt("Wait.", { streamingBehavior: "steer" }),
  };
  gateOf(pi.dock).addRule({ name: "other", judge: async ({ input }) => void (await meanwhile[input.path]?.()) });
  assert.equal((await pi.run([write("b"), write("d")], REST, "Reject")).titles.length, 2);
  assert.match((await pi.run([write("b"), write("c")], REST, "Reject")).titles[1], /in lane two/);

  pi.screen.dialogs.length = 0;
  pi.screen.answer = ({ title }) => (title.includes("lane one") ? "Approve the rest of this lane" : "Reject");
  const allowed = [];
  for (const lane of [one, one, two]) allowed.push((await inLane(lane)).allowed);
  assert.deepEqual([allowed, pi.screen.dialogs.length], [[true, true, false], 2]);
});

test("in a message of several calls the others are listed, and go on after a rejection", async (t) => {
  const pi = await crunching(t);
  const calls = [write("b"), write("c"), ["read", { path: "a.txt" }], write("d"), write("e")];
  const { titles, texts, later } = await pi.run(calls, "Approve", "Reject with feedback", "no c", "Reject", "Approve");
  assert.match(titles[3], /Also in this message: b \(written\), c \(rejected\), e \(waiting\); 1 other tool call\./);
  assert.match(texts[1], /no c/);
  assert.deepEqual([[..."bcde"].filter(pi.has), later.length], [["b", "e"], 1]);
});

test("stopping all ends the run, and only feedback starts it again", async (t) => {
  const pi = await crunching(t);
  const calls = [write("b"), write("c"), ["bash", { command: "touch d" }], write("e")];
  assert.deepEqual((await pi.run(calls, "Stop all with feedback", " ")).later, []);
  assert.deepEqual((await pi.run(calls, "Approve", "Stop all with feedback", "")).later, []);
  assert.deepEqual((await pi.run([write("c")], "Reject with feedback", "")).later, []);
  const { later } = await pi.run(calls, "Approve", "Stop all with feedback", "use one file");
  assert.equal(later.length, 1);
  assert.match(later[0], /use one file.*Written meanwhile: b\..*new plan before you resume/s);
  assert.deepEqual([..."bcde"].filter(pi.has), ["b"]);
});

test("a script cannot carry on past a stop", async (t) => {
  const pi = await crunching(t);
  const code = `await Promise.allSettled(["b", "c"].map((path) => tools.write({ path, content: "" })));
    await tools.bash({ command: "touch d" })`;
  const { titles, later } = await pi.run([["codemode", { code }]], "Reject with feedback", "");
  assert.deepEqual([titles.length, later, [..."bcd"].filter(pi.has)], [2, [], []]);
});

test("Crunch shares one dialog with another rule that asks", async (t) => {
  const pi = await crunching(t);
  gateOf(pi.dock).addRule({ name: "other", judge: () => ({ outcome: "ask", reason: "Other asks." }) });
  const { titles } = await pi.run([write("b")], "Approve");
  assert.match(titles[0], /Other asks\..*It shouts/s);
  assert.deepEqual([titles.length, pi.has("b")], [1, true]);
});

test("with no UI Crunch stands aside", async (t) => {
  const pi = await crunching(t, { ui: false });
  await pi.run([write("b")]);
  assert.deepEqual([pi.has("b"), pi.explained().length], [true, 0]);
});

test("both switches are checked, and follow the branch", async (t) => {
  const pi = await crunching(t);
  assert.match(await pi.command("/crunch maybe"), /no "maybe"\.\nUsage/);
  assert.match(await pi.command("/crunch-model scripted/nope"), /Unknown model/);
  pi.screen.answer = ({ body }) => body.find((name) => name.endsWith("small"));
  await pi.command("/crunch-model");
  await pi.run([write("b")], "Approve");
  assert.equal(pi.explained()[0].model, "small");
  const leaf = pi.session.sessionManager.getLeafId();
  await pi.command("/crunch OFF ");
  assert.match(await pi.command("/crunch-model current"), /is off.*current/);
  assert.deepEqual([(await pi.run([write("c")])).titles, pi.screen.statuses.at(-1)], [[], undefined]);
  await pi.session.navigateTree(leaf);
  assert.match(await pi.command("/crunch"), /is on.*scripted\/small.*1 explanation,.*Usage/s);
  const resumed = await openSession(t, { world: pi.world, sessionManager: pi.session.sessionManager });
  assert.ok(resumed.screen.statuses.includes("crunch: edits ask first"));
  const fresh = await openSession(t, { world: pi.world });
  assert.match(await fresh.command("/crunch"), /is off/);
});
