import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import lockfile from "proper-lockfile";
import { findService } from "../../lib/app/other-features.ts";
import { jiraSession } from "../../test/support/jira.ts";
import { printPi, rpcPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld } from "../../test/support/world.ts";
import { withValues, writeUserSettings } from "./user-settings.ts";

const features = ["drydock", "permissions", "sandbox", "swarm", "jira"];
const fileOf = ({ agentDir }) => join(agentDir, "settings.json");
const textOf = (world) => fs.readFileSync(fileOf(world), "utf8");
const savedIn = (world) => JSON.parse(textOf(world)).drydock;

/** Each answer is the start of a choice, or what is typed or confirmed. After the last one the user presses Esc. */
function runSetup(pi, ...answers) {
  pi.screen.dialogs.length = 0;
  pi.screen.answer = ({ kind, body }) => {
    const answer = answers.shift();
    return kind === "select" && answer !== undefined ? body.find((it) => it.startsWith(answer)) : answer;
  };
  return pi.command("/drydock setup");
}

test("setup shows the settings, writes them after a yes, and they hold at once", async (t) => {
  const pi = await openSession(t, { features, settings: { drydock: { permissions: { deny: ["bash(rm *)"] } } } });
  const before = textOf(pi);
  const answers = ["ask", "read-only", "scripted/other", "No"];
  for (let given = 0; given <= answers.length; given++) {
    assert.match(await runSetup(pi, ...answers.slice(0, given)), /cancelled\. Nothing was saved/);
    assert.equal(textOf(pi), before);
  }
  assert.match(await runSetup(pi, ...answers, true), /Saved in ~\/\.pi\/agent\/settings\.json, and in force now/);
  assert.match(pi.screen.dialogs[4].body, /^drydock\.permissions\.mode: "ask" \(was "always-approve"\)\n.*read-only/);
  const permissions = { deny: ["bash(rm *)"], mode: "ask" };
  assert.deepEqual(savedIn(pi), { permissions, sandbox: "read-only", swarm: { model: "scripted/other" } });
  assert.match(await pi.command("/sandbox"), /read-only/);
  assert.equal(pi.dock.settings.swarm.model, "scripted/other");

  await runSetup(pi, "", "off", "The model", "No", true);
  assert.deepEqual(
    pi.screen.dialogs.slice(0, 3).map(({ body }) => body[0].replace(/(:.*)? \(current\)$/, "")),
    answers.slice(0, 3),
  );
  assert.deepEqual(savedIn(pi), { permissions, sandbox: "off", swarm: { model: "" } });
  assert.equal(pi.requests.length, 0);
  pi.screen.dialogs.length = 0;
  assert.ok((await pi.tool("write", { path: "new.js", content: "x" })).isError);
  assert.equal(pi.screen.dialogs.length, 1);
});

test("setup starts at what holds in this conversation, and Enter saves that", async (t) => {
  const pi = await openSession(t, { features });
  await pi.command("/permissions auto");
  await pi.command("/sandbox read-only");
  assert.match(await runSetup(pi, "", "", "", "", true), /in force now/);
  assert.match(pi.screen.dialogs[0].body[0], /^auto.*\(on now, not saved\)$/);
  assert.deepEqual(savedIn(pi), { permissions: { mode: "auto" }, sandbox: "read-only" });
  await pi.command("/permissions ask");
  await runSetup(pi, "auto", "", "", "", true);
  assert.equal(findService(pi.dock, "drydock:permissions").value, "auto");
});

test("setup says where its answers do not hold", async (t) => {
  const changed = { ".pi/settings.json": '{ "drydock": { "sandbox": "strict" } }' };
  const pi = await openSession(t, { features, changed });
  assert.match(await runSetup(pi, "", "off", "", "", true), /own settings keep drydock\.sandbox at "strict"/);
  assert.equal(savedIn(pi).sandbox, "off");
  assert.match(await pi.command("/sandbox"), /strict/);
  await pi.command("/sandbox workspace");
  assert.match(await runSetup(pi, "", "", "", "", true), /"strict".*\nThis conversation stays at workspace/);
});

test("a sandbox that cannot start is said to be so, and a typed model is checked", async (t) => {
  const pi = await openSession(t, { features: ["drydock", "sandbox", "swarm"] });
  pi.dock.service("sandbox-backend", async () => ({ what: "bubblewrap", fix: "Install it." }));
  await runSetup(pi, "off", "Another", "pasted-by-mistake", "other:HIGH", true);
  const [sandbox, , , again] = pi.screen.dialogs;
  assert.match(sandbox.title, /^Setup 1 of 2.*\n.*NOT confined\.\nIt needs bubblewrap\. Install it\./);
  assert.equal(new Set(sandbox.body.map((choice) => choice.split(": ")[1])).size, 4);
  assert.match(again.title, /^There is no such model\. Use one of: scripted/);
  assert.equal(savedIn(pi).swarm.model, "scripted/other:high");
});

test("a yes to Jira leads into its login, whose token is neither shown nor put in the settings", async (t) => {
  const pi = await jiraSession(t, { features, signedIn: false });
  const { site, email = "", token } = pi.jira.login;
  const shown = await runSetup(pi, "auto", "", "", "Yes", true, site, email, token);
  assert.match(shown, /Saved in.*\nLogin for jira: Signed in/s);
  assert.equal(savedIn(pi).permissions.mode, "auto");
  assert.ok(!JSON.stringify([shown, pi.screen.dialogs, textOf(pi)]).includes(token));
  await runSetup(pi, "", "", "");
  assert.equal(pi.screen.dialogs[3].body[0], "Keep my Jira login");
});

test("a file that cannot be understood is refused before any question, and never overwritten", async (t) => {
  const pi = await openSession(t, { features });
  for (const [content, why] of [
    ['{\n "theme": "dark"\n "a": 1 }', /mistake on line 3/],
    ["[]", /object expected/],
    [Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
    [Buffer.from('{"a":"é"}', "latin1"), /not UTF-8/],
  ]) {
    fs.writeFileSync(fileOf(pi), content);
    assert.match(await runSetup(pi), why);
    assert.equal(pi.screen.dialogs.length, 0);
    await assert.rejects(writeUserSettings({ sandbox: "strict" }), why);
    assert.deepEqual(fs.readFileSync(fileOf(pi)), Buffer.from(content));
  }
});

test("a write waits for pi's lock, keeps a link and the mode, and makes a missing file", async (t) => {
  const world = await makeWorld(t);
  const [path, real] = [fileOf(world), join(world.home, "dotfiles.json")];
  fs.renameSync(path, real);
  fs.symlinkSync(real, path);
  fs.chmodSync(real, 0o664);
  const release = lockfile.lockSync(path, { realpath: false });
  const writing = writeUserSettings({ sandbox: "strict" });
  await new Promise((resolve) => setTimeout(resolve, 50));
  fs.writeFileSync(path, '{"theme":"light"}');
  release();
  await writing;
  assert.deepEqual(JSON.parse(fs.readFileSync(real, "utf8")), { theme: "light", drydock: { sandbox: "strict" } });
  assert.ok(fs.lstatSync(path).isSymbolicLink());
  assert.equal(fs.statSync(real).mode & 0o777, 0o664);
  fs.rmSync(world.agentDir, { recursive: true });
  await writeUserSettings({ sandbox: "strict" });
  assert.equal(textOf(world), '{\n  "drydock": {\n    "sandbox": "strict"\n  }\n}\n');
});

test("only the values change, however the file spells them", () => {
  const change = (text) => withValues(text, { "permissions.mode": "auto" });
  for (const text of [
    '{ "drydock.permissions.mode": "ask", "n": 12345678901234567890 }',
    '{"drydock":{"permissions.mode":"ask"},"drydock":{"permissions":{"mode":"ask"}}}',
    '{\n  // mine\n  "list": [1,  2],\n  "drydock": { "permissions": { "mode": "ask", }, },\n}',
  ]) {
    assert.equal(change(text), text.replaceAll('"ask"', '"auto"'));
  }
  assert.throws(() => change('{ "drydock": { "permissions": "ask" } }'), /no object at drydock\.permissions/);
});

test("the result is laid out as the file was", async () => {
  const drydock = fc.constantFrom(undefined, {}, { tools: "eager" }, { permissions: {} }, { sandbox: "off" });
  const layout = fc.tuple(fc.constantFrom(2, 4, "\t"), fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\uFEFF"));
  const property = fc.property(fc.jsonValue({ maxDepth: 2 }), drydock, layout, (other, ours, [indent, eol, bom]) => {
    const print = (value) => bom + `${JSON.stringify({ other, drydock: value }, null, indent)}\n`.replaceAll("\n", eol);
    const expected = { ...ours, permissions: { mode: "ask" }, sandbox: "strict" };
    assert.equal(withValues(print(ours), { "permissions.mode": "ask", sandbox: "strict" }), print(expected));
  });
  await fc.assert(property, { seed: 22, numRuns: 100 });
});

test("setup works over RPC, and in print mode says what to do", async (t) => {
  const world = await makeWorld(t);
  const { stderr, code } = await printPi(world, "/drydock setup");
  assert.match(stderr, /start pi without -p.*settings\.json:\n"drydock"/);
  assert.equal(code, 1);
  const answer = ({ options }) =>
    options ? { value: options.find((it) => /^ask/.test(it)) ?? options[0] } : { confirmed: true };
  assert.match(await rpcPi(world, { answer }).prompt("/drydock setup"), /in force now/);
  assert.deepEqual(savedIn(world), { permissions: { mode: "ask" }, sandbox: "off" });
  assert.ok(!fs.existsSync(world.data("drydock", "welcomed")));
});
