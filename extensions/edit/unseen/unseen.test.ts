import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { printPi } from "../../../test/support/pi.ts";
import { openSession } from "../../../test/support/session.ts";
import { openFlow } from "../../../test/support/workflow.ts";
import { makeWorld } from "../../../test/support/world.ts";

const NOTES = "alpha\nbeta\ngamma\n";
const write = (path, content = "new\n") => ["write", { path, content }];

async function open(t, features, options) {
  const pi = await openSession(t, { features: ["edit", ...features], changed: { notes: NOTES }, ...options });
  pi.writes = async (path = "notes") => !(await pi.tool(...write(path))).isError;
  pi.bash = (command) => pi.tool("bash", { command });
  // The pauses keep the user's save apart from the agent's calls on the file system's coarse clock.
  pi.save = async (files) => {
    await sleep(30);
    pi.write(files);
    await sleep(30);
  };
  await sleep(30);
  return pi;
}

test("write does not put U+FFFD in place of the bytes of a file that is not UTF-8", async (t) => {
  const pi = await open(t, []);
  await pi.save({ old: Buffer.from("caf\xe9\n", "latin1") });
  await pi.tool("read", { path: "old" });
  assert.match((await pi.tool(...write("old", "caf\ufffd\nmore\n"))).text, /Not written: old is not UTF-8/);
  assert.equal((await pi.tool(...write("old", "café\n"))).isError, false);
});

for (const [where, features, options] of [
  ["in git", [], {}],
  ["outside git", [], { committed: null }],
  ["with checkpoints", ["undo"], {}],
]) {
  test(`${where}: a file must be read, whole, in an earlier message and since its last save`, async (t) => {
    const pi = await open(t, features, options);
    assert.equal(await pi.writes(), false);
    await pi.tool("read", { path: "notes", limit: 2 });
    assert.match((await pi.tool(...write("notes"))).text, /line 3\b/);
    const [, sameMessage] = await pi.callTools(["read", { path: "notes", offset: 3 }], write("notes"));
    assert.deepEqual([sameMessage.isError, pi.read("notes")], [true, NOTES]);
    assert.equal(await pi.writes(), true);
    for (const saved of [
      `${NOTES}delta\n`,
      "alpha\ngamma\n",
      "alpha\nbeta\n",
      "beta\ngamma\n",
      "beta\nalpha\ngamma\n",
    ]) {
      const path = `n${pi.results().length}`;
      await pi.save({ [path]: NOTES.replaceAll("a\n", `a${path}\n`) });
      await pi.tool("read", { path });
      await pi.save({ [path]: saved.replaceAll("a\n", `a${path}\n`) });
      assert.equal(await pi.writes(path), false, saved);
      await pi.tool("read", { path });
      assert.equal(await pi.writes(path), true, saved);
    }
  });

  test(`${where}: what the agent made needs no read, but its change does not hide the user's lines`, async (t) => {
    const pi = await open(t, features, { ...options, changed: { notes: NOTES, log: "mine\n", seen: "a b\nc\n" } });
    await pi.bash("seq 100 > made");
    await pi.tool(...write("own", "x = 1\n"));
    await pi.tool("edit", { path: "own", edits: [{ oldText: "1", newText: "2" }] });
    await pi.tool("read", { path: "seen" });
    await pi.tool("edit", { path: "seen", edits: [{ oldText: "b", newText: "d" }] });
    for (const path of ["made", "own", "own", "seen"]) assert.equal(await pi.writes(path), true, path);
    await pi.bash("echo more >> log");
    await sleep(30);
    await pi.tool("edit", { path: "notes", edits: [{ oldText: "beta", newText: "b" }] });
    await pi.save({ made: "now the user's\n" });
    for (const path of ["log", "notes", "made"]) assert.equal(await pi.writes(path), false, path);
  });
}

test("a new, empty or clean file needs no read, and a changed or ignored one does", async (t) => {
  const committed = { clean: "1\n", dirty: "2\n", shorter: "a\nb\n", ".gitignore": "ignored\n" };
  const pi = await open(t, [], { committed, changed: { empty: "", dirty: "3\n", shorter: "a\n", ignored: "4\n" } });
  for (const path of ["fresh", "empty", "clean"]) assert.equal(await pi.writes(path), true, path);
  for (const path of ["dirty", "shorter", "ignored"]) assert.equal(await pi.writes(path), false, path);
  await pi.bash("git diff");
  for (const path of ["dirty", "shorter"]) assert.equal(await pi.writes(path), true, path);
});

test("a command's output counts as read, and so does a read before a resume or a save that changed nothing", async (t) => {
  const changed = { a: "a1\n\ta2\n", b: "b1\nb2", c: "c1\nc2\n", d: "d1\nd2\n", notes: NOTES };
  const pi = await open(t, [], { changed });
  await pi.bash("cat a b; echo; cat -n c; head -1 d");
  await pi.tool("read", { path: "notes" });
  await pi.close();
  await pi.save({ notes: NOTES });
  const resumed = await open(t, [], { world: pi.world, sessionManager: pi.session.sessionManager });
  for (const path of Object.keys(changed)) assert.equal(await resumed.writes(path), path !== "d", path);
});

test("an attachment counts as read", async (t) => {
  const world = await makeWorld(t, { changed: { notes: NOTES, other: "mine\n" } });
  const replies = [{ calls: [write("notes"), write("other")] }];
  world.script = () => replies.shift() ?? "ok";
  await printPi(world, "@notes", "rewrite it");
  assert.deepEqual([world.read("notes"), world.read("other")], ["new\n", "mine\n"]);
});

test("for a file that cannot be read the user is asked, and a save during a dialog is kept", async (t) => {
  const changed = { binary: new Uint8Array([1, 0, 2]), long: "x".repeat(60_000), big: "0123456789\n".repeat(40_000) };
  const pi = await open(t, [], { changed });
  for (const path of Object.keys(changed)) {
    pi.screen.answer = () => undefined;
    assert.equal(await pi.writes(path), false, path);
    pi.screen.answer = ({ body }) => body[0];
    assert.equal(await pi.writes(path), true, path);
  }
  const asking = await open(t, ["permissions"], { settings: { drydock: { permissions: { mode: "ask" } } } });
  asking.screen.answer = ({ body }) => {
    asking.write({ "a.js": "saved meanwhile\n" });
    return body[0];
  };
  assert.deepEqual([await asking.writes("a.js"), asking.read("a.js")], [false, "saved meanwhile\n"]);
});

test("a script is held to it, and may replace what it made itself", async (t) => {
  const pi = await open(t, [], { settings: { defaultTools: ["read", "bash", "write", "codemode"] } });
  const code = `await tools.bash({ command: "echo 1 > made" });
    for (const path of ["made", "notes"]) await tools.write({ path, content: "new" });`;
  await pi.tool("codemode", { code });
  assert.deepEqual([pi.read("made"), pi.read("notes")], ["new", NOTES]);
});

test("a lane in the user's tree must read for itself, and one in a worktree need not", async (t) => {
  const found = [];
  const replies = [[write("notes")], [["read", { path: "notes" }]], [write("notes")]];
  const lane = ({ first, turn }) => {
    if (first.includes("apart")) return turn === 0 ? { calls: [write("notes", "the lane's\n")] } : "done";
    found.push(flow.read("notes"));
    return replies.length > 0 ? { calls: replies.shift() } : "done";
  };
  const flow = await openFlow(t, lane, { features: ["edit", "workflow"], changed: { notes: NOTES } });
  await flow.tool("read", { path: "notes" });
  await flow.run(`await agent("here", { tools: ["read", "write"] })`);
  assert.deepEqual(found, [NOTES, NOTES, NOTES, "new\n"]);
  assert.match((await flow.run(`await agent("apart", { isolation: "worktree" })`)).text, /1 file/);
});

test("with checkpoints, a file of the user's that a command moved or changed is still theirs", async (t) => {
  const pi = await open(t, ["undo"], { changed: { notes: NOTES, other: "p\nq\n" } });
  await pi.bash("mv notes moved; sed -i s/p/r/ other");
  for (const path of ["moved", "other"]) assert.equal(await pi.writes(path), false, path);
});

test("with checkpoints, a file of the user's that a command only rewrote or brought back is still theirs", async (t) => {
  const pi = await open(t, ["undo"], { committed: { "a.js": "one\n", ".gitignore": "out\n" } });
  const stash = "git -c user.name=Me -c user.email=me@example.com stash -q";
  for (const [path, ...steps] of [
    ["notes", "sed -i s/absent/x/ notes"],
    ["a.js", `${stash}; git stash pop -q`],
    ["stashed", `${stash} -u`, "git stash pop -q"],
    ["away", "mv away ..", "mv ../away ."],
    ["deleted", "rm deleted", "/undo --yes"],
  ]) {
    await pi.save({ [path]: `my work in ${path}\n` });
    for (const step of steps) await (step.startsWith("/") ? pi.command(step) : pi.bash(step));
    assert.deepEqual([await pi.writes(path), pi.read(path)], [false, `my work in ${path}\n`]);
  }
  await pi.bash("seq 3 > made; mkdir out; seq 4 > out/made; seq 5 > ../made");
  await pi.bash("rm made");
  await pi.bash("seq 3 > made");
  for (const path of ["made", "out/made", "../made"]) assert.equal(await pi.writes(path), true, path);
});

test("staged work is uncommitted too", async (t) => {
  const pi = await open(t, ["edit"]);
  pi.git("add", "notes");
  assert.equal(await pi.writes(), false);
  pi.git("commit", "-m", "Notes");
  assert.equal(await pi.writes(), true);
});
