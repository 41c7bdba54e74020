import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ProjectTrustStore } from "@earendil-works/pi-coding-agent";
import { saveAnswer, trustOf } from "../../lib/work/trust/answer.ts";
import { contentOf } from "../../lib/work/trust/content.ts";
import { describeChanges } from "../../lib/work/trust/describe.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";
import { printPi, rpcPi, terminalPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld, until, writeFiles } from "../../test/support/world.ts";
import { withdrawn } from "./event-handlers.ts";

const YES = "Trust the changes";
/** A project extension that leaves a file when it is loaded. */
const extension = (name) => ({
  [`.pi/extensions/${name}.js`]: `import { writeFileSync } from "node:fs"; writeFileSync("${name}.ran", ""); export default () => {};`,
});
const ran = (world, name) => existsSync(join(world.cwd, `${name}.ran`));

async function trusted(t, changed = {}, options = {}) {
  const world = await makeWorld(t, { committed: null, changed: { "a.js": "", ...changed }, ...options });
  await saveAnswer(world.cwd, contentOf(world.cwd));
  return world;
}

test("each resource counts, also one that the settings name, and other files do not [quick]", async (t) => {
  const settings = { extensions: ["../tools/x.ts"], packages: ["npm:other", { source: ".." }] };
  const world = await trusted(
    t,
    { ".pi/settings.json": `\ufeff${JSON.stringify(settings)}`, "package.json": '{"pi":{"extensions":["ext/*.ts"]}}' },
    { folder: "work/app" },
  );
  world.write({ "a.js": "2", ".pi/notes.md": "", ".pi/skills/.DS_Store": "", ".pi/skills/__pycache__/a.pyc": "" });
  writeFiles(world.home, { ".agents/skills/mine/SKILL.md": "" });
  assert.equal(trustOf(world.cwd).state, "valid");
  const inPi = "mcp.json SYSTEM.md APPEND_SYSTEM.md extensions/a/b.ts skills/a prompts/a themes/a workflows/a";
  const outside = [".agents/skills/a", "../.agents/skills/a", "tools/x.ts", "ext/y.ts"];
  for (const path of [...inPi.split(" ").map((name) => `.pi/${name}`), ...outside]) {
    world.write({ [path]: "new" });
    assert.deepEqual(trustOf(world.cwd).changes, [{ path, kind: "added" }]);
    rmSync(join(world.cwd, path));
    assert.equal(trustOf(world.cwd).state, "valid");
  }
});

test("links are followed, and loops end", async (t) => {
  const world = await trusted(t, { "lib/x.ts": "1", ".pi/extensions/old.ts": "" });
  symlinkSync("../../lib", join(world.cwd, ".pi/extensions/linked"));
  symlinkSync(".", join(world.cwd, "lib/loop"));
  symlinkSync("self", join(world.cwd, "lib/self"));
  await saveAnswer(world.cwd, contentOf(world.cwd));
  world.write({ "lib/x.ts": "2" });
  rmSync(join(world.cwd, ".pi/extensions/old.ts"));
  const shown = describeChanges(trustOf(world.cwd).changes);
  assert.equal(shown, "changed .pi/extensions/linked/x.ts\nremoved .pi/extensions/old.ts");
});

test("a long list shows code first, and names stay text", () => {
  const paths = [...Array.from({ length: 20 }, (_, n) => `.agents/skills/${n}.md`), ".pi/extensions/\x1b[2Ja\nb.ts"];
  const shown = describeChanges(paths.map((path) => ({ path, kind: "added" })));
  assert.match(shown, /^added {3}\.pi\/extensions\/a b\.ts\n.*\nand 13 more$/s);
});

test("what cannot be checked is not vouched for, and the record is left alone", async (t) => {
  const world = await trusted(t, { ".pi/skills/big": "" });
  truncateSync(join(world.cwd, ".pi/skills/big"), 2 ** 30 + 1);
  assert.match(trustOf(world.cwd).problem, /limit of 50,000 files or 1 GB/);
  const [record] = globSync(world.data("trusted", "*.json"));
  writeFileSync(record, "{");
  const pi = await openSession(t, { world, features: ["trust"] });
  assert.match((await until(() => pi.screen.notices[0])).text, /could not be checked.*Mend it/);
  assert.equal(isTrustedByUser(pi.dock), false);
  assert.equal(readFileSync(record, "utf8"), "{");
});

test("a changed workflow alone ends the vouching, until the user says yes", async (t) => {
  const world = await trusted(t, { ".pi/workflows/a.js": "1" });
  const first = await openSession(t, { world, features: ["trust"] });
  assert.equal(isTrustedByUser(first.dock), true);
  world.write({ ".pi/workflows/a.js": "2" });
  assert.equal(isTrustedByUser(first.dock), false);
  const off = await openSession(t, { world, features: [] });
  assert.equal(isTrustedByUser(off.dock), true);
  const rpc = rpcPi(world, { answer: () => ({ value: YES }) });
  await until(() => isTrustedByUser(first.dock));
  assert.match(rpc.events.find(({ method }) => method === "select").title, /changed \.pi\/workflows\/a\.js/);
});

test("a switch waits for the yes, which covers only what was shown", async (t) => {
  const pi = await openSession(t, { world: await trusted(t), features: ["trust"] });
  const cancels = async (type) => (await pi.session.extensionRunner.emit({ type, reason: "new" })).cancel;
  pi.write(extension("one"));
  assert.deepEqual([await cancels("session_before_switch"), await cancels("session_before_fork")], [true, true]);
  pi.screen.answer = () => {
    pi.write(extension("two"));
    return YES;
  };
  assert.equal(await cancels("session_before_switch"), false);
  assert.match(pi.screen.dialogs[3].title, /:\n\nadded {3}\.pi\/extensions\/two\.js\n\n/);
});

test("a saved no after a no at /reload does not let /new fall back on pi's earlier yes", async (t) => {
  const pi = await openSession(t, { world: await trusted(t), features: ["trust"] });
  pi.write(extension("one"));
  withdrawn().add(pi.cwd);
  await saveAnswer(pi.cwd, false);
  assert.equal((await pi.session.extensionRunner.emit({ type: "session_before_switch", reason: "new" })).cancel, true);
  assert.match(pi.screen.notices.at(-1).text, /Restart pi first/);
});

test("with no UI an earlier yes holds until the project changes", async (t) => {
  const world = await makeWorld(t, { changed: extension("one") });
  new ProjectTrustStore(world.agentDir).set(world.home, true);
  assert.equal((await printPi(world, "hi")).stderr, "");
  assert.ok(ran(world, "one"));
  world.write(extension("two"));
  const { stderr, stdout } = await printPi(world, "hi");
  assert.match(stderr, /added {3}\.pi\/extensions\/two\.js\n\nIt is not trusted now/);
  assert.deepEqual([stdout, ran(world, "two")], ["ok\n", false]);
});

test("in the terminal nothing changed is loaded before the yes, at start or by /reload", async (t) => {
  const world = await trusted(t, {}, { folder: "model" });
  world.write(extension("one"));
  const pi = await terminalPi(world, { columns: 40 });
  await pi.sees(/→ Go on untrusted/);
  assert.equal(ran(world, "one"), false);
  pi.press("Down", "Enter");
  await until(() => ran(world, "one"));
  await pi.sees(/one\.js.*%/s);
  for (const name of ["two", "three"]) {
    world.write(extension(name));
    pi.enter("/reload");
    await pi.sees(new RegExp(`${name}\\.js.*Go on untrusted`, "s"));
    assert.equal(ran(world, name), false);
    if (name === "two") pi.press("Down");
    pi.press("Enter");
    if (name === "two") await pi.sees(/Reloaded/);
  }
  await pi.sees(/not trusted,\s+so.*\/trust-project.*Reloaded/s);
  pi.enter("/new");
  await pi.sees(/Stay in this conversation/);
  pi.press("Escape");
  await pi.waitFor((screen) => !screen.includes("Stay in"));
  pi.enter("/trust-project");
  await pi.sees(/three\.js.*Not now/s);
  assert.deepEqual([ran(world, "two"), ran(world, "three")], [true, false]);
  pi.press("Enter");
  await pi.sees(/This project is trusted/);
  pi.enter("/reload");
  await until(() => ran(world, "three"));
});

test("a yes in pi's own dialog is followed, and /new does not load what changed since", async (t) => {
  // The folder's name is what `terminalPi` waits for.
  const world = await makeWorld(t, { folder: "model", changed: extension("one") });
  const pi = await terminalPi(world);
  await pi.sees(/Trust project folder/);
  pi.press("Enter");
  await pi.sees(/one\.js.*%/s);
  assert.equal(trustOf(world.cwd).state, "valid");
  world.write(extension("two"));
  pi.enter("/new");
  await pi.sees(/Stay in this conversation/);
  pi.press("Escape");
  await pi.waitFor((screen) => !screen.includes("Stay in"));
  pi.enter("hi");
  await pi.sees(/^ ok$/m);
  assert.equal(ran(world, "two"), false);
});

test("over RPC a refused reload leaves pi running with the changes not loaded", async (t) => {
  const reload = 'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });';
  const world = await trusted(t, { ".pi/extensions/reload.js": reload });
  const rpc = rpcPi(world);
  await rpc.send({ type: "get_state" });
  world.write(extension("one"));
  assert.match(await rpc.prompt("/again"), /This project is not trusted/);
  assert.match(await rpc.prompt("/permissions auto"), /This project is not trusted/);
  assert.match(rpc.events.find(({ method }) => method === "select").title, /one\.js/);
  assert.equal(ran(world, "one"), false);
});

test("the step that Auto names works at once, in a folder with nothing for pi to load", async (t) => {
  for (const refused of [false, true]) {
    const world = await makeWorld(t);
    if (refused) await saveAnswer(world.cwd, false);
    const pi = await openSession(t, { world, trusted: !refused, features: ["trust", "permissions"] });
    const [step] = /\/trust[\w-]*/.exec(await pi.command("/permissions auto"));
    assert.match(await pi.command(step), /^This project is not trusted/);
    pi.screen.answer = ({ body }) => body[0];
    assert.equal(await pi.command(step), "This project is trusted.");
    assert.equal(isTrustedByUser(pi.dock), true);
    assert.doesNotMatch(await pi.command("/permissions auto"), /not trusted/);
  }
});

test("/reload does not load a project's first extension, or trust it, without a yes", async (t) => {
  const world = await makeWorld(t);
  const pi = await terminalPi(world);
  await pi.sees(/\[Extensions\]/);
  world.write(extension("one"));
  pi.enter("/reload");
  await pi.sees(/one\.js.*→ Go on untrusted/s);
  pi.press("Enter");
  await pi.sees(/not trusted.*Reloaded/s);
  assert.deepEqual([ran(world, "one"), trustOf(world.cwd).state], [false, "unanswered"]);
});
