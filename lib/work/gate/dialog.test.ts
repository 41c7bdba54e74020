import assert from "node:assert/strict";
import { test } from "node:test";
import { Type } from "typebox";
import { generated, githubToken, leakedIn } from "../../../test/support/secrets.ts";
import { openSession } from "../../../test/support/session.ts";
import { fixers, fixItems } from "../../../test/support/swarm.ts";
import { call } from "../../../test/support/world.ts";
import { setApprover } from "./approval.ts";
import { gateOf } from "./gate.ts";
import { permitCommand } from "./permit.ts";

const mailer = (pi) =>
  pi.registerTool({
    name: "mail",
    label: "mail",
    description: "Sends mail.",
    parameters: Type.Object({}, { additionalProperties: true }),
    execute: async () => ({ content: [] }),
  });

test("each question says what will happen and why, and has every argument without JSON", async (t) => {
  const pi = await openSession(t, { before: [mailer], committed: { "a.txt": "one\n" } });
  const judge = ({ tool }) => (tool === "codemode" ? undefined : { outcome: "ask", reason: "A rule asks." });
  gateOf(pi.dock).addRule({ name: "a", judge });
  const cases = [
    [
      "bash",
      { command: "echo a\u200b", timeout: 5 },
      /\necho a\\u\{200b\}\n\nRuns this command in ~\/project\. No sandbox limits it\./,
    ],
    ["read", { path: "a.txt" }, /\na\.txt\n\nReads this file/],
    ["grep", { pattern: "one", path: "." }, /pattern: one\n\nSearches/],
    ["write", { path: "a.txt", content: "two\n" }, /Replaces all the text.*-1 one\n\+1 two$/s],
    ["edit", { path: "a.txt", edits: [{ oldText: "one", newText: "1" }] }, /Edits this file.*- one\n\+ 1$/s],
    [
      "mail",
      { to: [{ name: "Al", tags: ["x"] }] },
      /to:\n {2}- name: Al\n {4}tags:\n {6}- x.*another package.*Sends mail/s,
    ],
    ["swarm", { action: "merge", lanes: ["a"] }, /lanes:\n {2}- a.*changes into your files/s],
    ["ports", { action: "kill", port: 9 }, /port: 9.*Ends the program/s],
    ["dev", { action: "start", command: "sleep 9" }, /sleep 9.*keeps running after pi ends/s],
    ["codemode", { code: 'await tools.bash({ command: "true" })' }, /A script of the agent's makes this call/],
  ];
  await pi.callTools(...cases.map(([name, input]) => [name, input]));
  for (const [name, , pattern] of cases) {
    const title = pi.screen.dialogs.find((it) => pattern.test(it.title))?.title ?? assert.fail(name);
    assert.match(title, /\nWhy you are asked: A rule asks\./);
    assert.doesNotMatch(title, /[{[]"/);
  }
});

test("the question about a write shows no secret that the file has now", async (t) => {
  const [password, token] = [generated(1, 20), githubToken(2)];
  const committed = { ".env": `DB_PASSWORD=${password}\n`, "a.js": `use("${token}");\n` };
  const pi = await openSession(t, { committed });
  gateOf(pi.dock).addRule({ name: "a", judge: () => ({ outcome: "ask", reason: "A rule asks." }) });
  await pi.callTools(...Object.keys(committed).map((path) => ["write", { path, content: "new\n" }]));
  const titles = pi.screen.dialogs.map(({ title }) => title);
  assert.match(titles[0], /holds secrets.*\n\+1 new$/);
  assert.match(titles[1], /-1 use\("\[masked secret\]"\);\n\+1 new$/);
  assert.deepEqual(leakedIn(titles.join("\n"), [password, token]), []);
});

test("an editor is told all that the terminal is, and not the short reason for the model", async (t) => {
  const pi = await openSession(t);
  const shows = { why: "It commits a, b and c.", note: "A note." };
  gateOf(pi.dock).addRule({ name: "a", judge: () => ({ outcome: "ask", reason: "It commits a and 2 more.", shows }) });
  const told = [];
  setApprover(pi.dock, async ({ reasons, choices }) => told.push(reasons) && choices[0]);
  await pi.callTools(["bash", { command: "true" }]);
  assert.deepEqual(told, ["Runs this command in ~/project. No sandbox limits it.\nIt commits a, b and c.\nA note."]);
});

test("a command's question says where it runs, what limits it and which rules ask", async (t) => {
  const pi = await openSession(t, {
    committed: { "src/a.js": "a\n" },
    script: fixers({ one: [call("bash", { command: "touch b" })] }),
  });
  const last = () => pi.screen.dialogs.at(-1).title;
  await pi.command("/permissions ask");
  pi.screen.answer = ({ title }) => (title.startsWith("Allow swarm") ? "Allow once" : "Reject");
  await pi.tool("swarm", fixItems("one"));
  assert.match(last(), /in the lane's own copy of the project\. The sandbox lets it write only in that copy and temp/);
  for (const [mode, limits] of Object.entries({
    off: "No sandbox limits it.",
    workspace: "The sandbox lets it write only in the project and temporary folders.",
    "read-only": "The sandbox lets it write only in temporary folders.",
    strict: "The sandbox lets it write only in the project and temporary folders, with no network.",
  })) {
    await pi.command(`/sandbox ${mode}`);
    await pi.tool("bash", { command: "touch b", working_dir: "src" });
    assert.ok(
      last().includes(`\nRuns this command in ~/project/src. ${limits}\nWhy /permissions asks: In ask`),
      last(),
    );
  }
  await assert.rejects(permitCommand(pi.dock, { command: "gh pr ready 1" }));
  assert.doesNotMatch(last(), /sandbox/);
  await pi.command("/crunch on");
  await pi.tool("write", { path: "b", content: "b" });
  assert.match(last(), /\nWhy \/permissions and \/crunch ask: In ask mode.*\nCrunch is on/);
});

test("a yes to a command in the sandbox does not hold once the sandbox is off", async (t) => {
  const pi = await openSession(t, { settings: { drydock: { sandbox: "workspace", permissions: { mode: "ask" } } } });
  pi.screen.answer = async ({ title }) => {
    if (title.includes("No sandbox")) return "Reject";
    await pi.command("/sandbox off");
    return "Allow once";
  };
  assert.match((await pi.tool("bash", { command: "touch b" })).text, /rejected/);
  assert.equal(pi.screen.dialogs.length, 2);
});

test("the question about a lane's finished change shows it, without secrets, also to an editor", async (t) => {
  const token = githubToken(3);
  const committed = { "*.js": "star\n", "a.js": `use("${token}");\none\n`, gone: "old\n", "run.sh": "true\n" };
  const command = `sed -i s/one/two/ a.js; echo x >> '*.js'; rm gone; chmod +x run.sh; printf '\\0' > bin; seq 60000 > big; ln -s a.js link`;
  const steps = [call("bash", { command })];
  const pi = await openSession(t, { committed, script: fixers({ one: steps, two: steps }) });
  const judge = ({ done }) => (done ? { outcome: "ask", reason: "Sure?" } : undefined);
  gateOf(pi.dock).addRule({ name: "a", rechecks: true, judge });
  pi.screen.answer = () => "Allow once";
  await pi.tool("swarm", fixItems("one"));
  const shown = pi.screen.dialogs.map(({ title }) => title.split("\n\n"));
  assert.match(shown[0][1], /^Keeps this change of the lane's/);
  assert.deepEqual(Object.fromEntries(shown.map(([head, , change]) => [head.split("\n")[1], change]).slice(0, 5)), {
    "*.js": "(+1 -0)\n 1 star\n+2 x",
    "a.js": '(+1 -1)\n 1 use("[masked secret]");\n-2 one\n+2 two',
    big: "(new file, +60000 -0, too large to show)",
    bin: "(new file, binary)",
    gone: "(deleted, +0 -1)\n-1 old",
  });
  assert.deepEqual(
    shown.slice(5).map(([, , change]) => change),
    ["(new link, +1 -0)\n+1 a.js", "(file → executable file, +0 -0)"],
  );
  const subjects = [];
  setApprover(pi.dock, async ({ subject, choices }) => subjects.push(subject) && choices[0]);
  await pi.tool("swarm", fixItems("two"));
  assert.equal(subjects[0], "*.js\n(+1 -0)\n 1 star\n+2 x");
});
