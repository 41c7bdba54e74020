// Auto, scope, Crunch and the sandbox, all on at once.
import assert from "node:assert/strict";
import { test } from "node:test";
import { EXPLAIN } from "../extensions/crunch/prompt.ts";
import { CLASSIFIER } from "../extensions/permissions/prompt.ts";
import { rpcPi, terminalPi, WITH_PACKAGE } from "./support/pi.ts";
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
    assert.match(pi.asked()[0], /protected path\.\nCrunch is on.*\n\n\+1 x/);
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

test("a new or forked conversation keeps the guards over the flags, and an older one says which it lacks", async (t) => {
  const args = [...WITH_PACKAGE, "--permissions", "always-approve", "--sandbox", "off"];
  const pi = rpcPi(await makeWorld(t, { committed }), { args });
  await pi.prompt("hello");
  await pi.prompt("again");
  const [, { entryId }] = (await pi.send({ type: "get_fork_messages" })).data.messages;
  const { sessionFile } = (await pi.send({ type: "get_state" })).data;
  const said = () => pi.events.findLast(({ method }) => method === "notify").message;
  for (const line of ["/permissions auto", "/sandbox strict", "/scope src", "/crunch on"]) await pi.prompt(line);
  const footer = () => {
    const sent = pi.events.filter(({ statusKey }) => statusKey && statusKey !== "drydock-tps");
    return [...new Map(sent.map((it) => [it.statusKey, it.statusText])).values()].filter(Boolean);
  };
  const all = ["permissions: auto", "sandbox strict", "scope: only src", "crunch: edits ask first"];
  assert.deepEqual(footer().toSorted(), all.toSorted());
  for (const _ of [1, 2]) {
    await pi.send({ type: "new_session" });
    assert.deepEqual(footer().toSorted(), all.toSorted());
    assert.equal(
      said(),
      "Kept from the last conversation: permission mode auto, sandbox strict, Crunch on, scope src.",
    );
  }
  await pi.send({ type: "switch_session", sessionPath: sessionFile });
  assert.match(said(), /^Here the sandbox is off\. It was strict: \/sandbox strict brings that back\.$/);
  await pi.prompt("/sandbox strict");
  await pi.send({ type: "fork", entryId });
  assert.deepEqual(footer().toSorted(), all.toSorted());
  assert.match(said(), /^Kept from the last conversation: permission mode auto, sandbox strict, Crunch on, scope src/);
});

test("the jobs that a switch ends are named once, and stay on the screen", async (t) => {
  const script = ({ turn }) => (turn % 2 ? "Started." : call("bash", { command: "sleep 600", yield_time_ms: 250 }));
  const pi = await terminalPi(await makeWorld(t, { script }));
  for (const [command, shown] of [
    ["/reload", /Stopped by the reload: the job "sleep 600"\..*Reloaded/s],
    ["/new", /Stopped with the last conversation: the job "sleep 600"\..*New session started/s],
  ]) {
    pi.enter(`before ${command}`);
    await pi.sees(new RegExp(`before ${command}.*Started\\.`, "s"));
    pi.enter(command);
    await pi.sees(shown);
  }
  pi.enter("/new");
  await pi.waitFor((screen) => screen.includes("New session started") && !screen.includes("Stopped"));
});

test("/tree says which guard, approval and goal it leaves behind", async (t) => {
  const pi = await openSession(t, { committed });
  await pi.command("hello");
  const before = pi.session.sessionManager.getLeafId();
  await pi.command("/permissions ask");
  pi.screen.answer = ({ body }) => body.find((choice) => /conversation/.test(choice));
  await pi.tool("bash", { command: "touch x" });
  pi.screen.answer = ({ body }) => body[0];
  await pi.tool("create_goal", { objective: "paint" });
  await pi.command("/goal pause");
  await pi.session.navigateTree(before);
  const { text } = pi.screen.notices.findLast(({ level }) => level === "warning");
  assert.match(text, /It was ask: \/permissions ask.*1 approval.*the goal "paint"/s);
});

test("a looser mode than the settings' is kept with a warning, and no other project gets it", async (t) => {
  const world = await makeWorld(t, { settings: { drydock: { permissions: { mode: "ask" } } } });
  const other = rpcPi(Object.assign(Object.create(world), { cwd: world.home }));
  await other.prompt("hello");
  const { sessionFile } = (await other.send({ type: "get_state" })).data;
  const pi = rpcPi(world);
  await pi.prompt("/permissions always-approve");
  await pi.send({ type: "new_session" });
  const { message, notifyType } = pi.events.findLast(({ method }) => method === "notify");
  assert.match(`${notifyType} ${message}`, /^warning .*still always-approve, though your settings say ask/);
  await pi.send({ type: "switch_session", sessionPath: sessionFile });
  assert.match(await pi.prompt("/permissions"), /^Permissions: ask/);
});

test("F2 steps through the modes while the agent works, and passes always-approve without entering it", async (t) => {
  const world = await makeWorld(t, { script: () => call("bash", { command: "sleep 600", yield_time_ms: 300_000 }) });
  const pi = await terminalPi(world);
  pi.enter("go");
  assert.doesNotMatch(await pi.sees(/sleep 600/), /conflict/);
  for (const shown of [
    /Permissions: auto .*not trusted.*\/trust-project.*permissions: auto/s,
    /Permissions: ask .*permissions: ask/s,
    /always-approve in a moment.*permissions: ask/s,
  ]) {
    pi.press("F2");
    await pi.sees(shown);
  }
  await pi.sees(/Permissions: always-approve \(/);
  pi.press("F2", "F2", "F2", "F2");
  await pi.sees(/Permissions: auto .*permissions: auto/s);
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
