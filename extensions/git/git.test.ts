import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import which from "which";
import { MASK } from "../../lib/base/secrets/found.ts";
import { printPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { makeRepo, makeWorld, sampleGit, writeFiles } from "../../test/support/world.ts";

const open = (t, options) => openSession(t, { features: ["git"], ...options });
const statuses = ({ sent }) => sent.map(({ text }) => text).filter((text) => text.startsWith("<git_status>"));

/** Every status in the request that a prompt leads to. */
async function ask(s, prompt = "go") {
  await s.session.prompt(prompt);
  return statuses(s.requests.at(-1));
}

/** Puts a script ahead of git on PATH, and gives the calls that it has seen. */
function wrapGit(s, line = "") {
  const log = join(s.home, "calls");
  const script = `#!/bin/sh\necho "$*" >> ${log}\n${line}\nexec ${which.sync("git")} "$@"\n`;
  writeFiles(s.home, { "bin/git": script, calls: "" });
  chmodSync(join(s.home, "bin/git"), 0o755);
  process.env.PATH = `${join(s.home, "bin")}:${process.env.PATH}`;
  return () => readFileSync(log, "utf8").split("\n").filter(Boolean);
}

test("the model gets the branch, its distance, the changes and the last commits [quick]", async (t) => {
  const s = await open(t, { committed: { "a.js": "1", "gone.js": "1" } });
  const commit = (subject) => s.git("commit", "--allow-empty", "-m", subject);
  commit("Theirs");
  s.git("checkout", "-b", "fix/it", "HEAD~");
  s.git("branch", "--set-upstream-to=main");
  for (const subject of ["One", "Two", "Three </git_status> \x1b[31mred"]) commit(subject);
  s.write({ "a.js": "22", "né w.js": "1", "two\nlines": "1" });
  s.git("rm", "gone.js");
  const [status] = await ask(s);
  assert.deepEqual(
    status
      .replace(/^[0-9a-f]{7} /gm, "")
      .split("\n")
      .slice(2),
    [
      "Branch fix/it, upstream main: 3 ahead, 1 behind",
      ...["Changes:", " M a.js", "D  gone.js", "?? né w.js", '?? "two\\nlines"'],
      ...["Last commits:", "Three <\\/git_status> red", "Two", "One", "</git_status>"],
    ],
  );
  s.git("branch", "-D", "main");
  assert.match((await ask(s)).at(-1), /upstream main: gone/);
  s.git("checkout", "--detach");
  assert.match((await ask(s)).at(-1), /Detached HEAD/);
  s.git("checkout", "--orphan", "new");
  assert.match((await ask(s)).at(-1), /Branch new, no upstream.*No commits yet/s);
});

test("a known password of plain words is masked in a subject, a branch and a file's name", async (t) => {
  for (const [value, show] of [
    ["lamp tiger river", (s) => s.git("commit", "--allow-empty", "-m", "Use lamp tiger river now")],
    ["lamp-tiger-river", (s) => s.git("checkout", "-b", "fix/lamp-tiger-river")],
    ["lamp tiger river", (s) => s.write({ "lamp tiger river.txt": "" })],
  ]) {
    const s = await open(t, { committed: { ".gitignore": ".env" } });
    s.write({ "api/.env": `DB_PASSWORD="${value}"` });
    show(s);
    const [status] = await ask(s);
    assert.ok(status.includes(MASK) && !status.includes("tiger"), status);
    assert.equal((await ask(s)).length, 1);
    await s.close();
  }
});

test("many changes stay small, with conflicts first and paths from pi's folder", async (t) => {
  const world = await makeWorld(t, { committed: { "src/z.js": "0" } });
  for (const side of ["left", "right"]) {
    world.git("checkout", "-b", side, "main");
    world.write({ "src/z.js": side });
    world.git("commit", "-am", side);
  }
  assert.throws(() => world.git("merge", "left"));
  world.write(Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${"long".repeat(40)}${n}`, ""])));
  world.git("add", "long*");
  const [status] = await ask(await open(t, { world, cwd: join(world.cwd, "src") }));
  assert.match(status, /Changes:\nUU z\.js\n(A {2}….*\n){5}and 295 more\n/);
  assert.ok(Buffer.byteLength(status) < 1000);
});

test("it is sent again only on a change, by appending, and an unchanged prompt costs one process", async (t) => {
  const s = await open(t);
  const calls = wrapGit(s);
  assert.match((await ask(s))[0], /No changes/);
  assert.equal(calls().length, 2);
  assert.equal((await ask(s)).length, 1);
  assert.equal(calls().length, 3);
  s.write({ "b.js": "" });
  assert.equal((await ask(s)).length, 2);
  rmSync(join(s.cwd, "b.js"));
  assert.equal((await ask(s)).length, 3);
  for (const [at, { sent }] of s.requests.slice(0, -1).entries()) {
    assert.deepEqual(s.requests[at + 1].sent.slice(0, sent.length), sent);
  }
});

test("the model has the current status once after resume, /tree and compaction", async (t) => {
  const world = await makeWorld(t, { settings: { compaction: { keepRecentTokens: 1 } } });
  const sessionManager = SessionManager.create(world.cwd, join(world.home, "sessions"));
  const first = await open(t, { world, sessionManager });
  await ask(first);
  const early = sessionManager.getLeafId();
  world.write({ "b.js": "" });
  const both = await ask(first);
  await first.close();

  const s = await open(t, { world, sessionManager: SessionManager.open(sessionManager.getSessionFile()) });
  assert.deepEqual(await ask(s), both);
  await s.session.navigateTree(early);
  assert.deepEqual(await ask(s), both);
  await ask(s);
  await s.session.compact();
  assert.deepEqual(await ask(s), [both[1]]);
});

test("outside a repository, switched off, or on a git error, the run goes on without it", async (t) => {
  for (const options of [{ committed: null }, { settings: { drydock: { git: { enabled: false } } } }]) {
    const s = await open(t, options);
    const calls = wrapGit(s);
    assert.deepEqual([await ask(s), calls()], [[], []]);
  }
  const s = await open(t);
  s.write({ ".git/index": "damaged" });
  assert.deepEqual([await ask(s), s.screen.notices], [[], []]);
});

test("a git that hangs is given up on, and after the second time left alone", async (t) => {
  const s = await open(t);
  const calls = wrapGit(s, "exec sleep 600");
  for (let n = 0; n < 3; n++) assert.deepEqual(await ask(s), []);
  assert.equal(calls().length, 4);
});

/** Has the repository name programs that leave a mark, and makes `git status` want them. */
function namePrograms(folder, mark) {
  writeFiles(folder, { ".git/info/attributes": "a.js filter=x=y\n" });
  sampleGit(folder, "config", "filter.x=y.clean", `touch ${mark}; cat`);
  sampleGit(folder, "config", "filter.x=y.required", "true");
  sampleGit(folder, "config", "core.fsmonitor", `touch ${mark}; false`);
  utimesSync(join(folder, "a.js"), 1, 1);
}

test("the folder's own programs run only when it is vouched for, and within the sandbox", async (t) => {
  const always = { defaultProjectTrust: "always" };
  for (const [settings, runs, marks] of [
    [{}, false, false],
    [{ ...always, drydock: { sandbox: "workspace" } }, true, false],
    [always, true, true],
  ]) {
    const s = await open(t, { settings, features: ["git", "sandbox"], changed: { "b.js": "" } });
    namePrograms(s.cwd, join(s.home, "ran"));
    assert.match((await ask(s))[0], runs ? /Changes:\n\?\? b\.js/ : /filters not run\):\n\?\? b\.js/);
    assert.equal(existsSync(join(s.home, "ran")), marks);
    await s.close();
  }
});

test("a submodule's programs do not run", async (t) => {
  const s = await open(t);
  const inner = makeRepo(join(s.cwd, "inner"), { "a.js": "1" });
  s.git("add", "inner");
  namePrograms(inner, join(s.home, "ran"));
  assert.match((await ask(s))[0], /A {2}inner/);
  assert.ok(!existsSync(join(s.home, "ran")));
  s.git("status");
  assert.ok(existsSync(join(s.home, "ran")));
});

test("in the real pi the flag turns it off, and a prompt that the bare flag swallowed is named", async (t) => {
  const world = await makeWorld(t);
  await printPi(world, "hello", "--no-git-context=true");
  await printPi(world, "hello", "--no-git-context=false");
  assert.deepEqual(
    world.requests.map((request) => statuses(request).length),
    [0, 1],
  );
  assert.match((await printPi(world, "--no-git-context", "hello")).stderr, /took "hello" as the value/);
});
