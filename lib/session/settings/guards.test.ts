// A guard's setting is understood, or it closes the gate. It is never lost in silence.
import assert from "node:assert/strict";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { printPi } from "../../../test/support/pi.ts";
import { openSession } from "../../../test/support/session.ts";
import { call, makeWorld, writeFiles } from "../../../test/support/world.ts";
import { settingsFiles } from "./files.ts";
import { readSettings } from "./read.ts";

const file = (content, isUsers = true) => ({ path: "settings.json", isUsers, bytes: Buffer.from(content) });
const ours = (inner) => `{"drydock": {${inner}}}`;
const DENY = '"permissions": {"deny": ["read(a)"]}';

function outcome(...files) {
  const { settings, problems, guardFaults } = readSettings(files);
  const { mode, deny } = settings.permissions;
  return { mode, deny, sandbox: settings.sandbox, problems: problems.length, faults: guardFaults.length };
}
const USUAL = { mode: "always-approve", deny: [], sandbox: "off", problems: 0, faults: 0 };
const CLOSED = { faults: 1 };
const KEPT = { faults: 1, deny: ["read(a)"] };

for (const [content, expected] of [
  ['{"drydock.permissions.mode": "ask"}', { mode: "ask" }],
  ['{"drydock.permissions": {"mode": "ask"}, "drydock": {"permissions.deny": "x"}}', { mode: "ask", deny: ["x"] }],
  [ours('"sandbox": "readonly", "permissions": {"Mode": "Always Approve"}'), { sandbox: "read-only" }],
  [
    `\ufeff${ours('"sandbox": "strict", "permissions": {"// why": "x", "deny": null}, "web": {}')}`,
    { sandbox: "strict" },
  ],
  [ours('"sandbox": "strict",'), { sandbox: "strict", problems: 1 }],
  [`// mine\n${ours('/* safe */ "sandbox": "strict"')}`, { sandbox: "strict", problems: 1 }],
  // Others' tables, with our name in a key.
  ...[
    { extensionChangelogVersions: { [JSON.stringify({ source: "npm:pi-drydock", scope: "user" })]: "0.1.0" } },
    { other: { "/home/me/my.drydock": { sandbox: "on" }, "C:\\pi-drydock": 1 } },
  ].map((theirs) => [JSON.stringify({ ...theirs, drydock: { sandbox: "strict" } }), { sandbox: "strict" }]),
  // Repeats.
  [`{"drydock": {${DENY}}, "drydock": {"permissions": {"deny": ["b"]}}}`, { deny: ["read(a)", "b"], problems: 1 }],
  [ours('"permissions": {"mode": "ask"}, "permissions.mode": "auto"'), { mode: "ask", problems: 1 }],
  [ours('"sandbox": "off", "Sandbox": "strict"'), { sandbox: "strict", problems: 1 }],
  [ours('"sandbox": "read-only", "Sandbox": "strict"'), { sandbox: "strict", faults: 1 }],
  // Wrong values.
  ...['"sandbox": true', '"sandbox": "on"', '"sandbox": {"enabled": true}'].map((it) => [ours(it), CLOSED]),
  ...['"permissions": "ask"', '"permissions.mode": "aks"', '"deny": {"bash": true}'].map((it) => [ours(it), CLOSED]),
  ['{"drydock": "ask"}', CLOSED],
  [ours('"permissions.deny": [3, "read(a)", {"bash": "rm"}]'), KEPT],
  // Wrong keys.
  ...["permisions.deny", "permissions.denny", "deny", "dney", "denyList", "bash.permissions.deny"].map((key) => [
    ours(`"${key}": ["read(a)"]`),
    KEPT,
  ]),
  ...['"permissions.block": ["x"]', '"approval": "ask"', '"sandbx": 1'].map((it) => [ours(it), CLOSED]),
  [ours('"permissions": {"sandbox": "strict"}'), { sandbox: "strict", faults: 1 }],
  [ours('"mode": "ask"'), { mode: "ask", faults: 1 }],
  [`{"pi-drydock": {${DENY}}}`, KEPT],
  [`{"terminal": {"drydock": {${DENY}}}}`, KEPT],
  // Damaged files.
  [`{"theme": "dark" "drydock": {${DENY}}}`, KEPT],
  [`{"terminal": {}}, "drydock": {${DENY}}}`, KEPT],
  ['{drydock: {permissions: {deny: ["read(a)"]}}}', KEPT],
  ['{"drydock": {"permissions": {"deny": ["read(a)"', KEPT],
  [`[${ours(DENY)}]`, KEPT],
  [Buffer.from(`\ufeff${ours(DENY)}`, "utf16le"), KEPT],
  [Buffer.from(`{"name": "café", "drydock": {${DENY}}}`, "latin1"), KEPT],
  // Mistakes that guard nothing.
  ...["colour", "model", "modelName", "swram.model", "swarm.modle", "swarm.env", "permissions.timeoutSecond"].map(
    (key) => [ours(`"${key}": "x"`), { problems: 1 }],
  ),
  [ours('"permissions": {"extraRoots": 3, "timeoutSeconds": "soon"}'), { problems: 2 }],
]) {
  test(`settings: ${JSON.stringify(`${content}`.replaceAll("\0", "").replaceAll('"', "'"))}`, () => {
    assert.deepEqual(outcome(file(content)), { ...USUAL, ...expected });
  });
}

test("a fault names the file, the line and the key", () => {
  const faultsOf = (text) => readSettings([file(text)]).guardFaults.join();
  assert.match(faultsOf('{\r\n"drydock": {\r\n"sandbox": "on"}}'), /^settings\.json:3: drydock\.sandbox is "on"/);
  assert.match(faultsOf('{\n"theme": "dark"\n"drydock": {}}'), /^settings\.json:3: .*comma expected/);
});

test("a project's damaged or misspelt settings loosen nothing", () => {
  const users = file(ours(`"sandbox": "strict", "permissions.mode": "ask", ${DENY}`));
  const lax = '"sandbox": "off", "mode": "auto", "permissions.deny": ["b"]';
  const strict = { mode: "ask", sandbox: "strict", deny: ["read(a)", "b"], faults: 1 };
  assert.deepEqual(outcome(users, file(ours(lax), false)), { ...strict, problems: 1 });
  assert.deepEqual(outcome(users, file(`${ours(lax)}}`, false)), { ...strict, problems: 0 });
});

test("whatever character is lost from the file, the mode holds or the gate closes", () => {
  const text = JSON.stringify({ theme: "dark", drydock: { permissions: { mode: "ask" } } }, null, 1);
  for (let at = 0; at < text.length; at++) {
    const slip = text.slice(0, at) + text.slice(at + 1);
    const { mode, faults } = outcome(file(slip));
    assert.ok(mode === "ask" || faults > 0, slip);
  }
});

test("a file is looked into only if it may hold our settings, and one that cannot be read is a fault", async (t) => {
  const world = await makeWorld(t, { settings: { packages: ["npm:pi-drydock"], theme: "dark" } });
  assert.deepEqual(settingsFiles(world.cwd, true), []);
  writeFiles(world.agentDir, { "settings.json": '{"theme": ' });
  assert.deepEqual(settingsFiles(world.cwd, true), []);
  // A folder, because permissions do not stop root.
  mkdirSync(join(world.cwd, ".pi/settings.json"), { recursive: true });
  assert.deepEqual(settingsFiles(world.cwd, false), []);
  assert.equal(outcome(...settingsFiles(world.cwd, true)).faults, 1);
});

test("with a damaged file a change asks, a denied read stays denied, and /drydock names the file", async (t) => {
  const changed = { ".pi/settings.json": `${ours(DENY)}}`, a: "private", b: "public" };
  const pi = await openSession(t, { changed, features: ["drydock", "permissions"] });
  const reads = await pi.callTools(["read", { path: "a" }], ["read", { path: "b" }]);
  assert.deepEqual([reads.map(({ isError }) => isError), pi.screen.dialogs.length], [[true, false], 0]);
  await pi.tool("write", { path: "c", content: "x" });
  assert.deepEqual([pi.screen.dialogs.length, existsSync(join(pi.cwd, "c"))], [1, false]);
  assert.match(await pi.command("/drydock"), /Guards not in force.*\n.*\.pi\/settings\.json:1: /);
});

test("the real pi with no UI blocks a change while a guard cannot be understood", async (t) => {
  const world = await makeWorld(t, {
    settings: { "drydock.sandbox": "on" },
    script: ({ turn, last }) => (turn ? last : call("write", { path: "x", content: "x" })),
  });
  const { stdout } = await printPi(world, "go");
  assert.match(stdout, /settings\.json:\d+: drydock\.sandbox/);
  assert.ok(!existsSync(join(world.cwd, "x")));
});
