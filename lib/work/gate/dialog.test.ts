import assert from "node:assert/strict";
import { test } from "node:test";
import { Type } from "typebox";
import { generated, githubToken, leakedIn } from "../../../test/support/secrets.ts";
import { openSession } from "../../../test/support/session.ts";
import { setApprover } from "./approval.ts";
import { gateOf } from "./gate.ts";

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
    ["bash", { command: "echo a\u200b", timeout: 5 }, /\necho a\\u\{200b\}\n\nRuns this command\./],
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
  assert.deepEqual(told, ["Runs this command.\nIt commits a, b and c.\nA note."]);
});
