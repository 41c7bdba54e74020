import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSession } from "../../../test/support/session.ts";
import { makeRepo, writeFiles } from "../../../test/support/world.ts";
import { feature } from "../../app/feature.ts";
import { callTool, permitCommand } from "./permit.ts";
import { refusalOf } from "./refusal.ts";

const permissions = (settings) => ({ settings: { drydock: { permissions: settings } } });
const refusal = (promise) => promise.then(() => assert.fail("it was allowed"), refusalOf);

test("a deny pattern holds for every command that spells out such a call [quick]", async (t) => {
  const deny = ["swarm", "ports", "workflow", "create_goal", "bash(git commit *)"];
  const pi = await openSession(t, permissions({ deny }));
  makeRepo(pi.cwd, { "a.js": "1\n" }, { "a.js": "2\n" });
  const commands = {
    swarm: ["/swarm review", "/swarm fix", "/swarm fix 1", "/swarm merge", "/swarm clean force", "/code-review"],
    ports: ["/ports", "/ports kill 1"],
    workflow: ["/codebase-audit", "/workflows run deep-research why", "/workflows resume"],
    create_goal: ["/goal make it work"],
    "bash(git commit *)": ["/commit", "/commit-all"],
  };
  for (const [pattern, typed] of Object.entries(commands)) {
    for (const command of typed) {
      await pi.command(command);
      const { text, level } = pi.screen.notices.pop();
      assert.ok(level === "error" && text.startsWith("Refused") && text.includes(pattern), `${command}: ${text}`);
    }
  }
  assert.deepEqual([pi.requests.length, pi.screen.dialogs.length], [0, 0]);
});

test("typing a command answers the questions about its own call, and about no other", async (t) => {
  const pi = await openSession(t, permissions({ mode: "ask" }));
  makeRepo(pi.cwd, { "a.js": "1\n" });
  await pi.command("/swarm clean");
  assert.deepEqual([pi.screen.dialogs.length, pi.screen.notices.at(-1).level], [0, "info"]);
  assert.equal((await refusal(callTool(pi.dock, "swarm", { action: "clean" }))).kind, "rejected");
  assert.equal(pi.screen.dialogs.length, 1);
});

test("a call of our own code is validated like the model's", async (t) => {
  const pi = await openSession(t);
  await assert.rejects(callTool(pi.dock, "ports", { action: "explode" }), /action/);
  assert.equal((await callTool(pi.dock, "ports", { action: " LIST ", port: "1" })).isError, undefined);
});

test("a refusal says by its kind who refused, and carries the user's note", async (t) => {
  const options = permissions({ mode: "ask", deny: ["bash(rm *)"] });
  const pi = await openSession(t, options);
  const ask = (command, more) => refusal(permitCommand(pi.dock, { command }, more));
  assert.equal((await ask("rm x")).kind, "blocked");
  pi.screen.answer = ({ kind }) => (kind === "input" ? " later " : "Reject with a note");
  const { kind, note } = await ask("touch x");
  assert.deepEqual([kind, note], ["rejected", "later"]);
  assert.equal((await ask("touch x", { signal: AbortSignal.abort() })).kind, "cancelled");
  const alone = await openSession(t, { ...options, ui: false });
  const unattended = await refusal(permitCommand(alone.dock, { command: "touch x" }));
  assert.deepEqual([unattended.kind, unattended.questions.length], ["unattended", 1]);
});

test("a leading @ is part of the name, for the gate and for edit", async (t) => {
  const pi = await openSession(t, permissions({ deny: ["read(@corp/**)", "read(it\u2019s/**)"] }));
  const files = ["@types/index.d.ts", "types/index.d.ts", "@corp/a", "corp/a", "it\u2019s/a"];
  writeFiles(pi.cwd, Object.fromEntries(files.map((file) => [file, "old"])));
  await pi.tool("edit", { path: "@types/index.d.ts", edits: [{ oldText: "old", newText: "new" }] });
  assert.deepEqual(
    files.slice(0, 2).map((file) => readFileSync(join(pi.cwd, file), "utf8")),
    ["new", "old"],
  );
  const reads = await pi.callTools(...["@corp/a", "it's/a", "corp/a"].map((path) => ["read", { path }]));
  assert.deepEqual(
    reads.map(({ isError }) => isError),
    [true, true, false],
  );
});

test("a tool gets the path that was judged, though the link has changed since", async (t) => {
  const pi = await openSession(t, permissions({ mode: "ask" }));
  writeFiles(pi.cwd, { shown: "", other: "" });
  const link = join(pi.cwd, "link");
  symlinkSync("shown", link);
  pi.screen.answer = () => {
    rmSync(link);
    symlinkSync("other", link);
    return "Allow once";
  };
  await pi.tool("write", { path: "link", content: "x" });
  assert.deepEqual(
    ["shown", "other"].map((file) => readFileSync(join(pi.cwd, file), "utf8")),
    ["x", ""],
  );
});

for (const [when, register] of Object.entries({
  register: () => JSON.parse("{"),
  "take up its state": ({ dock }) =>
    dock.state(
      "shaky",
      () => 0,
      () => JSON.parse("{"),
    ),
})) {
  test(`when a guard fails to ${when}, changes are blocked with no UI, and reading goes on`, async (t) => {
    t.mock.method(console, "error", () => {});
    const before = [feature({ name: "shaky", summary: "", guards: true }, register)];
    const pi = await openSession(t, { before, ui: false, ...permissions({ deny: ["read(no)"] }) });
    const [write, list] = await pi.callTools(["write", { path: "new", content: "x" }], ["ls", {}]);
    assert.match(write.text, /shaky/);
    assert.deepEqual([existsSync(join(pi.cwd, "new")), list.isError], [false, false]);
  });
}
