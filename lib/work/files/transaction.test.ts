import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { interceptFs } from "../../../test/support/faults.ts";
import { makeWorld, PACKAGE } from "../../../test/support/world.ts";
import { rewriteFile } from "./one-file.ts";
import { ABSENT, look } from "./state.ts";
import { changeFiles, MAX_PLANS } from "./transaction.ts";
import { withTreeLock } from "./tree-lock.ts";

const file = (text, mode = 0o644) => ({ kind: "file", mode, bytes: Buffer.from(text) });
const quiet = { onRecovery: () => assert.fail("nothing was cut short") };
const names = (folder) => fs.readdirSync(folder, { recursive: true }).sort();
const open = (t, changed) => makeWorld(t, { committed: null, changed });

function change(root, wanted, more = {}) {
  const plan = () => Object.entries(wanted).map(([path, to]) => ({ path, from: look(root, path), to }));
  return changeFiles({ root, cwd: root, label: "test", plan, ...quiet, ...more });
}

/** The arguments of a node that runs `body` in the project, with the writer at hand. */
function script(body) {
  const from = (path) => JSON.stringify(join(PACKAGE, path));
  const head = `import fs from "node:fs";
    import { changeFiles } from ${from("lib/work/files/transaction.ts")};
    import { look } from ${from("lib/work/files/state.ts")};
    import { runEdit } from ${from("extensions/edit/run.ts")};
    import { updateStore } from ${from("lib/session/store.ts")};
    import { writeSessionFile } from ${from("lib/host/session-file.ts")};
    import { interceptFs } from ${from("test/support/faults.ts")};
    const [root, quiet, file] = [process.cwd(), { onRecovery() {} }, ${file}];
    const edit = (path, oldText, newText) => runEdit({ path, edits: [{ oldText, newText }] }, root);
    const failure = (work) => work.then(() => "none", (error) => error.writeFailure ?? error.cause.writeFailure ?? error.code);
    ${change}`;
  return ["--input-type=module", "-e", `${head}\n${body}`];
}

/** Runs `body` where `folder` is an empty disk of 256 KB. `fill(n)` leaves n bytes of it free. Gives what it printed. */
function onSmallDisk(world, folder, body) {
  fs.mkdirSync(folder, { recursive: true });
  const fill = `const fill = (free) => {
    const { bavail, bsize } = fs.statfsSync(${JSON.stringify(folder)});
    fs.writeFileSync(${JSON.stringify(join(folder, "filler"))}, Buffer.alloc(bavail * bsize - free, 1));
  };`;
  const words = ["--dev-bind", "/", "/", "--size", "262144", "--tmpfs", folder, "--chdir", world.cwd, process.execPath];
  return JSON.parse(execFileSync("bwrap", [...words, ...script(fill + body)], { encoding: "utf8" }));
}
const needsBubblewrap = { skip: process.platform !== "linux" };

test("a link in a parent folder is never written through, nor a folder with other files replaced", async (t) => {
  const { cwd, home } = await open(t, { "full/ours": "1", "full/theirs": "2" });
  fs.mkdirSync(join(home, "elsewhere"));
  fs.symlinkSync("../elsewhere", join(cwd, "link"));
  await assert.rejects(change(cwd, { "link/a": file("x") }), { writeFailure: "blocked" });
  await assert.rejects(change(cwd, { "full/ours": ABSENT, full: file("x") }), { writeFailure: "blocked" });
  for (const path of ["../a", "/a", "a//b", "日本"]) await assert.rejects(change(cwd, { [path]: file("x") }));
  await change(cwd, { link: ABSENT, "link/a": file("x") });
  assert.deepEqual(names(cwd), ["full", "full/ours", "full/theirs", "link", "link/a"]);
  assert.deepEqual(names(join(home, "elsewhere")), []);
});

test("emptied folders go, but not pi's, and the result has only what happened", async (t) => {
  const { cwd } = await open(t, { "a/b/c": "1", "here/d/e": "2", same: "3", "full/f": "4" });
  const wanted = { "a/b/c": ABSENT, "here/d/e": ABSENT, same: file("3"), full: ABSENT };
  const { changed } = await change(cwd, wanted, { cwd: join(cwd, "here") });
  assert.deepEqual(
    changed.map(({ path }) => path),
    ["a/b/c", "here/d/e"],
  );
  assert.deepEqual(names(cwd), ["full", "full/f", "here", "same"]);
  await assert.rejects(change(cwd, { here: file("x") }, { cwd: join(cwd, "here") }), { writeFailure: "blocked" });
});

test("a transaction whose files are in place succeeds, even if they cannot be read afterwards", async (t) => {
  const { cwd } = await open(t, { "a/b": "1" });
  const fail = (name, [path]) => {
    if (name === "openSync" && `${path}` === join(cwd, "a")) throw Object.assign(new Error("i/o"), { code: "EIO" });
  };
  const record = () => t.after(interceptFs(fail));
  const { changed } = await change(cwd, { "a/b": ABSENT, a: file("2") }, { record });
  assert.deepEqual(
    changed.map(({ path }) => path),
    ["a/b", "a"],
  );
});

test("a source is copied, and the names of one file stay one unless they are to differ", async (t) => {
  const world = await open(t, { a: "old", source: "big".repeat(1e5) });
  const at = (name) => join(world.cwd, name);
  fs.linkSync(at("a"), at("b"));
  const copy = { kind: "file", mode: 0o755, source: at("source") };
  await change(world.cwd, { a: copy, b: copy });
  assert.deepEqual([world.read("b"), fs.statSync(at("b")).nlink], [world.read("source"), 2]);
  await change(world.cwd, { a: file("1"), b: file("2") });
  assert.deepEqual([world.read("a"), world.read("b")], ["1", "2"]);
});

test("the owner stays, for root and for a user who may only write", { skip: process.getuid() !== 0 }, async (t) => {
  const world = await open(t, { a: "one", b: "one", "shut/c": "one" });
  const at = (name) => join(world.cwd, name);
  fs.chownSync(at("a"), 1234, 1234);
  await change(world.cwd, { a: file("two", 0o666) });
  execFileSync("chmod", ["-R", "a+rwX", world.home]);
  fs.chmodSync(at("shut"), 0o755);
  const body = `process.setuid(65534); await edit("b", "one", "two"); await edit("shut/c", "one", "two");
    await change(root, { a: file("three", 0o666) });`;
  fs.rmSync(world.data("drydock"), { recursive: true });
  execFileSync(process.execPath, script(body), { cwd: world.cwd });
  const seen = ["a", "b", "shut/c"].map((name) => [world.read(name), fs.statSync(at(name)).uid]);
  assert.deepEqual(seen, [
    ["three", 1234],
    ["two", 0],
    ["two", 0],
  ]);
  assert.deepEqual(names(world.cwd), ["a", "b", "shut", "shut/c"]);
});

test("a save after the plan makes it plan again, but not for ever", async (t) => {
  const world = await open(t, { a: "0" });
  const run = (saves) => {
    const plan = () => {
      const text = world.read("a");
      if (saves-- > 0) world.write({ a: `${text}s` });
      return [{ path: "a", from: file(text), to: file(`${text}!`) }];
    };
    return change(world.cwd, {}, { plan });
  };
  await run(1);
  await assert.rejects(run(MAX_PLANS), { writeFailure: "changed", path: "a" });
  assert.equal(world.read("a"), `0s!${"s".repeat(MAX_PLANS)}`);
});

test("bookkeeping sees the new files and no stage in git, and its error takes them back", async (t) => {
  const world = await makeWorld(t);
  const record = () => {
    throw new Error(`saw ${world.read("a.js")} ${world.git("status", "--porcelain").trim()}`);
  };
  await assert.rejects(change(world.cwd, { "a.js": file("two") }, { record }), { message: "saw two M a.js" });
  assert.equal(world.read("a.js"), "one\n");
});

test("what a program writes through a file that it had open is kept", async (t) => {
  const world = await open(t, { log: "1" });
  const log = fs.openSync(join(world.cwd, "log"), "a");
  const { kept } = await change(world.cwd, { log: file("new") }, { record: () => fs.writeSync(log, "2") });
  fs.closeSync(log);
  assert.deepEqual([world.read("log"), world.read(kept[0].copy)], ["new", "12"]);
});

test("a save that takes a hard link's name while its old content is written back loses neither", async (t) => {
  const { cwd, home, read } = await open(t, { a: "old" });
  fs.linkSync(join(cwd, "a"), join(home, "other name"));
  fs.writeFileSync(join(home, "saving"), "saved");
  const save = (name) =>
    name === "fsyncSync" && fs.existsSync(join(home, "saving")) && fs.renameSync(join(home, "saving"), join(cwd, "a"));
  const record = () => {
    t.after(interceptFs(save));
    throw new Error("no record");
  };
  await assert.rejects(change(cwd, { a: file("new") }, { record }), /a\.kept-/);
  assert.deepEqual(names(cwd).map(read), ["saved", "old"]);
});

test("one file is planned again after a save in place, at whichever step it comes", async (t) => {
  const world = await open(t, {});
  const path = join(world.cwd, "a");
  for (let at = 1, steps = at; at <= steps; at++) {
    world.write({ a: "0" });
    steps = 0;
    const undo = interceptFs(() => ++steps === at && fs.appendFileSync(path, "s"));
    await rewriteFile(path, quiet, async () => {
      const [stats, before] = [fs.statSync(path), fs.readFileSync(path)];
      return { stats, before, after: Buffer.from(`!${before}`) };
    }).finally(undo);
    assert.equal(world.read("a"), at <= steps ? "!0s" : "!0", `step ${at}`);
    assert.deepEqual(names(world.cwd), ["a"]);
  }
});

test("the lock holds while its holder blocks, covers only its tree, and is free once the holder is killed", async (t) => {
  const world = await open(t, { a: "one" });
  const body = `await change(root, { a: file("two") }, { record() {
    fs.writeSync(1, "held");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  } });`;
  const holder = spawn(process.execPath, script(body), { cwd: world.cwd });
  world.cleanup(() => holder.kill("SIGKILL"));
  await once(holder.stdout, "data");
  for (const path of [world.home, world.cwd, join(world.cwd, "a")]) {
    await assert.rejects(withTreeLock(path, { ...quiet, signal: AbortSignal.timeout(200) }, assert.fail), {
      name: "AbortError",
    });
  }
  await withTreeLock(`${world.cwd}-other`, quiet, () => {});
  holder.kill("SIGKILL");
  const outcomes = [];
  const options = { onRecovery: ({ outcome }) => outcomes.push(outcome), signal: AbortSignal.timeout(4000) };
  await withTreeLock(join(world.cwd, "a"), options, () => {});
  assert.deepEqual([outcomes, world.read("a"), names(world.cwd)], [["finished"], "two", ["a"]]);
});

test("after SIGKILL among 400 renames, the next edit takes them back and says so", async (t) => {
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`old/${n}`, `text ${n}`]));
  const world = await open(t, files);
  const before = names(world.cwd);
  const body = `let renames = 0;
    interceptFs((name) => name === "renameSync" && ++renames === 200 && process.kill(process.pid, "SIGKILL"));
    const moves = fs.readdirSync("old").flatMap((n) => [["old/" + n, { kind: "absent" }], ["new/" + n, file("text " + n)]]);
    await change(root, Object.fromEntries(moves));`;
  assert.equal(spawnSync(process.execPath, script(body), { cwd: world.cwd }).signal, "SIGKILL");
  assert.ok(!fs.existsSync(join(world.cwd, "old/0")));
  const next = script(`console.log((await edit("old/0", "text", "edited")).content[0].text)`);
  assert.match(execFileSync(process.execPath, next, { cwd: world.cwd, encoding: "utf8" }), /taken back/);
  assert.deepEqual(names(world.cwd), before);
  assert.deepEqual(Object.keys(files).map(world.read), Object.values({ ...files, "old/0": "edited 0" }));
});

test("a killed edit leaves a whole file, and the next one clears up", async (t) => {
  const world = await open(t, { a: "one" });
  const body = `interceptFs((name) => name === "renameSync" && process.kill(process.pid, "SIGKILL")); await edit("a", "one", "two");`;
  assert.equal(spawnSync(process.execPath, script(body), { cwd: world.cwd }).signal, "SIGKILL");
  assert.equal(world.read("a"), "one");
  execFileSync(process.execPath, script(`await edit("a", "one", "three");`), { cwd: world.cwd });
  assert.deepEqual([world.read("a"), names(world.cwd)], ["three", ["a"]]);
});

test("a full working tree changes no file", needsBubblewrap, async (t) => {
  const world = await open(t, {});
  const body = `for (const name of ["a", "b", "hard"]) fs.writeFileSync(name, "work");
    fs.linkSync("hard", "hard2");
    fill(16384);
    const big = "x".repeat(50000);
    const failures = [
      await failure(change(root, { a: file("small"), b: file(big) })),
      await failure(change(root, { a: file("small"), hard: file(big) })),
      await failure(edit("a", "work", big)),
      await failure(edit("hard", "work", big)),
    ];
    fs.rmSync("filler");
    console.log(JSON.stringify([failures, fs.readdirSync(".").map((name) => fs.readFileSync(name, "utf8"))]));`;
  assert.deepEqual(onSmallDisk(world, world.cwd, body), [Array(4).fill("failed"), Array(4).fill("work")]);
});

test("a full DATA refuses a transaction, cuts no store or session, and lets edit work", needsBubblewrap, async (t) => {
  const world = await open(t, { a: "one", b: "one" });
  const body = `const data = ${JSON.stringify(world.data())};
    const store = { path: data + "/store.json", version: 1, schema: {}, empty: () => ({}) };
    await updateStore(store, (it) => { it.text = "good"; });
    fill(4096);
    const big = "x".repeat(9000);
    const session = { getSessionFile: () => data + "/session.jsonl", getHeader: () => ({}) };
    const failures = [
      await failure(updateStore(store, (it) => { it.text = big; })),
      await failure((async () => writeSessionFile(session, [{ big }]))()),
    ];
    fs.writeFileSync(data + "/rest", "x");
    failures.push(await failure(change(root, { a: file("two") })), await failure(edit("b", "one", "two")));
    console.log(JSON.stringify([failures, JSON.parse(fs.readFileSync(store.path)).text, fs.readdirSync(data).sort()]));`;
  assert.deepEqual(onSmallDisk(world, world.data(), body), [
    ["ENOSPC", "ENOSPC", "failed", "none"],
    "good",
    ["drydock", "filler", "rest", "store.json"],
  ]);
  assert.deepEqual([names(world.cwd), world.read("a"), world.read("b")], [["a", "b"], "one", "two"]);
});

test("an unwritable DATA refuses a transaction and lets edit work", needsBubblewrap, async (t) => {
  const world = await open(t, { a: "one" });
  const body = `console.log(await failure(change(root, { a: file("lost") })), await failure(edit("a", "one", "two")));`;
  const words = ["--dev-bind", "/", "/", "--ro-bind", world.data(), world.data(), process.execPath, ...script(body)];
  assert.equal(execFileSync("bwrap", words, { cwd: world.cwd, encoding: "utf8" }), "failed none\n");
  assert.equal(world.read("a"), "two");
});

test("neither a name that is too long nor a damaged journal stops the next change", async (t) => {
  const world = await open(t, { a: "one" });
  for (const path of [`new/${"n".repeat(300)}`, `new/${"n".repeat(300)}/b`]) {
    await assert.rejects(change(world.cwd, { a: file("two"), [path]: file("x") }), { writeFailure: "failed" });
  }
  fs.writeFileSync(world.data("drydock/journals/abc.applying"), "{");
  await assert.rejects(change(world.cwd, { a: file("two") }), /abc\.applying\.damaged/);
  assert.deepEqual([world.read("a"), names(world.cwd)], ["one", ["a"]]);
  await change(world.cwd, { a: file("two") });
  assert.deepEqual([world.read("a"), names(world.data("drydock/journals"))], ["two", ["abc.applying.damaged"]]);
});
