// Auto, scope, Crunch and the sandbox, all on at once.
import assert from "node:assert/strict";
import { test } from "node:test";
import { EXPLAIN } from "../extensions/crunch/prompt.ts";
import { CLASSIFIER } from "../extensions/permissions/prompt.ts";
import { rpcPi, terminalPi } from "./support/pi.ts";
import { ROUTES } from "./support/routes.ts";
import { openSession } from "./support/session.ts";
import { call, makeWorld, writeFiles } from "./support/world.ts";

const settings = { defaultProjectTrust: "always", drydock: { permissions: { mode: "auto" }, sandbox: "workspace" } };
const committed = { "src/a.js": "a\n", "lib/b.js": "b\n" };

async function guarded(t) {
  const script = ({ system }) => (system === CLASSIFIER ? '{"decision":"allow"}' : "It explains.");
  const pi = await openSession(t, { settings, committed, script });
  writeFiles(pi.home, { ".gitconfig": "[user]\nname = Sample\nemail = sample@example.com\n" });
  await pi.command("/scope src");
  await pi.command("/crunch on");
  pi.screen.answer = ({ title }) => (title.startsWith("Allow swarm") ? "Allow once" : "Reject");
  pi.asked = () => pi.screen.dialogs.map(({ title }) => title).filter((title) => !title.startsWith("Allow swarm"));
  return pi;
}

for (const [name, route] of Object.entries(ROUTES)) {
  test(`${name}: two rules share one dialog, and a blocked call has none`, async (t) => {
    const pi = await guarded(t);
    assert.match(await route(pi, "write", { path: "lib/b.js", content: "x" }), /out of scope/);
    assert.match(await route(pi, "write", { path: "src/.mcp.json", content: "x" }), /rejected/);
    assert.equal(pi.asked().length, 1);
    assert.match(pi.asked()[0], /protected path\.\n\n\+1 x/);
  });
}

test("a commit is stopped inside the sandbox, and what was undone since does not count", async (t) => {
  const pi = await guarded(t);
  pi.screen.answer = ({ title, kind }) =>
    kind === "confirm" || (title.startsWith("Allow bash") ? "Allow once" : "Reject");
  const command = "echo x | tee src/a.js lib/b.js; git add -A; git commit -qm stray";
  assert.match((await pi.tool("bash", { command })).text, /commit was stopped.*lib\/b\.js/s);
  await pi.command("/scope undo");
  await pi.tool("bash", { command: "git add -A && git commit -qm clean" });
  assert.doesNotMatch(pi.asked().at(-1), /would contain/);
  assert.equal(pi.git("show", "--name-only", "--format=%s"), "clean\n\nsrc/a.js");
});

test("the record does not call a refusal allowed when only another rule asked", async (t) => {
  const pi = await guarded(t);
  await pi.tool("write", { path: "src/new.js", content: "x" });
  assert.match(await pi.command("/auto-log"), /refused write +user +other_rule \(new_file\)/);
});

test("over RPC a new conversation does not keep the footer of the guards that it lacks", async (t) => {
  const pi = rpcPi(await makeWorld(t, { committed }));
  for (const line of ["/permissions auto", "/sandbox strict", "/scope src", "/crunch on"]) await pi.prompt(line);
  const footer = () => {
    const sent = pi.events.filter(({ method }) => method === "setStatus");
    return [...new Map(sent.map((it) => [it.statusKey, it.statusText])).values()].filter(Boolean);
  };
  assert.deepEqual(footer(), ["auto", "sandbox strict", "scope src", "crunch"]);
  await pi.send({ type: "new_session" });
  assert.deepEqual(footer(), []);
});

for (const [columns, path, reason] of [
  [80, "src/.mcp.json", /protected\s+path/],
  [40, "src/a.js", /git\s+cannot\s+restore/],
]) {
  test(`at ${columns} columns a long change leaves room for Auto's reason and the explanation`, async (t) => {
    const [read, write] = [call("read", { path }), call("write", { path, content: "new\n".repeat(40) })];
    const script = ({ system, turn }) => (system === EXPLAIN ? "It explains." : turn === 0 ? read : write);
    const world = await makeWorld(t, { settings, script, committed, changed: { [path]: "mine\n" } });
    const pi = await terminalPi(world, { columns });
    pi.enter("/crunch on");
    await pi.sees(/Crunch is on/);
    pi.enter("go");
    const screen = await pi.sees(/Allow write\?.*not shown.*It explains\..*Approve.*cancel/s);
    assert.match(screen, reason);
  });
}
