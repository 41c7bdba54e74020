import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { openSession } from "../../../test/support/session.ts";
import { call, makeRepo, makeWorld, until, writeFiles } from "../../../test/support/world.ts";
import { toByteString } from "../../base/byte-string.ts";
import { gateOf } from "../gate/gate.ts";
import { permit, permitCommand } from "../gate/permit.ts";
import { contentBeforeOwnChanges, touchedTest } from "./authorship.ts";
import { checkpointsOf, markRedone, markUndone } from "./checkpoints.ts";
import { addContent, contentPath, readContent, storePath } from "./contents.ts";
import { sweep } from "./expiry.ts";
import { Tree } from "./tree.ts";
import { watchCall } from "./watch.ts";

const committed = { "a.txt": "a\n", "src/b.txt": "b\n", ".gitignore": ".env\ndata/\n" };
const features = ["undo", "bash", "edit"];

function shown(state) {
  if (state.kind === "file") return `${readContent(state.sha256)}${state.mode === 0o644 ? "" : state.mode.toString(8)}`;
  return state.kind === "link" ? `->${state.target}` : (state.why ?? state.kind);
}

async function open(t, options) {
  const pi = await openSession(t, { committed, features, ...options });
  const cwd = options?.cwd ?? pi.cwd;
  writeFiles(pi.cwd, {
    ".git/config": `${readFileSync(join(pi.cwd, ".git/config"))}[user]\nname = T\nemail = t@example.com\n`,
  });
  const rows = (changes = []) =>
    changes
      .map(({ path, before, after }) => [relative(cwd, path), shown(before), shown(after)])
      .sort((a, b) => a[0].localeCompare(b[0]));
  const all = () => checkpointsOf(pi.dock);
  return Object.assign(pi, {
    rows,
    all,
    last: () => rows(all().at(-1)?.changes),
    uncovered: () => rows(all().at(-1)?.uncovered),
    user: (command) => execSync(command, { cwd, stdio: "pipe" }).toString(),
    async run(command) {
      const result = await pi.tool("bash", { command });
      assert.equal(result.isError, false, result.text);
    },
  });
}

test("a command's changes are recorded with bytes, modes, links, folders and odd names", async (t) => {
  const pi = await open(t, { changed: { "new.txt": "mine\n" } });
  chmodSync(join(pi.cwd, "a.txt"), 0o600);
  await pi.run(`rm a.txt; mv src lib; ln -s lib src; chmod 700 new.txt; echo x > "$(printf ':\\377')"`);
  assert.deepEqual(pi.last(), [
    [":\xff", "absent", "x\n"],
    ["a.txt", "a\n600", "absent"],
    ["lib", "absent", "folder"],
    ["lib/b.txt", "absent", "b\n"],
    ["new.txt", "mine\n", "mine\n700"],
    ["src", "folder", "->lib"],
    ["src/b.txt", "b\n", "absent"],
  ]);
});

test("a run that changes nothing takes no checkpoint, and clean files are not copied", async (t) => {
  const pi = await open(t);
  const gitFiles = () => pi.user("find .git -type f -printf '%p %C@\\n'");
  const before = gitFiles();
  await pi.run("touch a.txt; cp src/b.txt x; mv x src/b.txt");
  assert.deepEqual([pi.all(), existsSync(storePath("contents"))], [[], false]);
  await pi.run("echo more >> a.txt");
  assert.equal(readdirSync(storePath("contents")).length, 2);
  assert.equal(gitFiles(), before);
  for (const path of [storePath(), contentPath(pi.all()[0].changes[0].before.sha256)]) {
    assert.equal(statSync(path).mode & 0o077, 0);
  }
});

test("what the user saves between two calls is no part of the checkpoint", async (t) => {
  const script = ({ turn }) => {
    if (turn === 1) pi.user("echo user >> a.txt; echo user > src/b.txt");
    return turn < 3 ? call("bash", { command: `echo ${turn} >> a.txt` }) : "ok";
  };
  const pi = await open(t, { script });
  await pi.session.prompt("count");
  assert.deepEqual(
    pi.all().map(({ title }) => title),
    ["count"],
  );
  assert.deepEqual(pi.last(), [
    ["a.txt", "a\n", "a\n0\n"],
    ["a.txt", "a\n0\nuser\n", "a\n0\nuser\n1\n2\n"],
  ]);
  const [a, b] = ["a.txt", "src/b.txt"].map((path) => toByteString(join(pi.cwd, path)));
  const isOwn = (path) => contentBeforeOwnChanges(pi.dock, path) !== undefined;
  assert.deepEqual([[a, b].filter(touchedTest(pi.dock)), isOwn(a), isOwn(b)], [[a], true, false]);
  pi.user("echo again >> a.txt");
  assert.equal(isOwn(a), false);
});

test("calls of one message record each change once", async (t) => {
  const pi = await open(t, { changed: { "a.txt": "a\nb\n", ".env": "old\n" } });
  const edit = (path, oldText, newText) => ["edit", { path, edits: [{ oldText, newText }] }];
  await pi.callTools(
    edit("a.txt", "a", "A"),
    ["bash", { command: "sleep 0.3; echo c >> a.txt" }],
    edit("a.txt", "b", "B"),
    edit(".env", "old", "new"),
    ["bash", { command: "echo n > n.txt" }],
    ["write", { path: "../outside/x", content: "x" }],
  );
  assert.deepEqual(pi.last(), [
    ["../outside", "absent", "folder"],
    ["../outside/x", "absent", "x"],
    [".env", "old\n", "new\n"],
    ["a.txt", "a\nb\n", "A\nB\nc\n"],
    ["n.txt", "absent", "n\n"],
  ]);
  assert.deepEqual(pi.uncovered(), []);
});

test("git's blob stands in only for the very bytes on disk", async (t) => {
  const pi = await open(t);
  const files = { crlf: "x\r\n", upper: "abc\n", skipped: "old\n", assumed: "old\n", racy: "old\n", exec: "x\n" };
  writeFiles(pi.cwd, { ...files, ".gitattributes": "crlf text\nupper filter=up\n" });
  await sleep(30);
  pi.user("git config filter.up.clean 'tr a-z A-Z'; git config core.fileMode false; git add .; git commit -qm more");
  pi.user("git update-index --skip-worktree skipped; git update-index --assume-unchanged assumed");
  pi.user(
    "cp -p racy .git/t; for f in skipped assumed racy; do echo new > $f; done; touch -r .git/t racy; chmod +x exec",
  );
  pi.user(`git config filter.up.clean 'touch ran'; git config core.fsmonitor 'touch ran'`);
  await pi.run(`rm ${Object.keys(files).join(" ")}`);
  const earlier = Object.fromEntries(pi.last().map(([path, before]) => [path, before]));
  assert.deepEqual(earlier, { ...files, skipped: "new\n", assumed: "new\n", racy: "new\n", exec: "x\n755" });
  assert.equal(existsSync(join(pi.cwd, "ran")), false);
});

test("commits, switches, stashes and pushes are named, and hide no change of a file", async (t) => {
  const pi = await open(t);
  pi.user("git init -q --bare ../remote; git remote add origin ../remote; git branch other");
  const refs = () =>
    pi
      .all()
      .at(-1)
      .refs.map(({ kind, name, subjects }) => [kind, name, subjects]);
  await pi.run("echo 2 > a.txt; git commit -qam Second; git push -q origin HEAD:topic");
  assert.deepEqual(pi.last(), [["a.txt", "a\n", "2\n"]]);
  assert.deepEqual(refs(), [
    ["commit", "main", ["Second"]],
    ["push", "origin/topic", undefined],
  ]);
  pi.user("echo mine > src/b.txt; git -C ../remote branch fetched topic");
  await pi.run("git stash -q; git switch -q other; git fetch -q");
  assert.deepEqual(pi.last(), [
    ["a.txt", "2\n", "a\n"],
    ["src/b.txt", "mine\n", "b\n"],
  ]);
  assert.deepEqual(refs(), [
    ["head", "other", undefined],
    ["stash", "stash", undefined],
  ]);
  pi.user("rm -rf .git");
  assert.deepEqual(pi.rows(pi.all()[0].changes), [["a.txt", "a\n", "2\n"]]);
});

test("a commit that takes the user's own files gets a note that names them", async (t) => {
  const pi = await open(t);
  const named = async (command) => (await pi.tool("bash", { command })).text.match(/<files>\n(.*)\n<\/files>/s)?.[1];
  pi.user("echo mine > a.txt; echo mine > nötes; echo mine > shared; rm src/b.txt");
  await pi.run("echo agent >> shared");
  assert.equal(await named("touch own; git add -A; git commit -qm x"), "a.txt\nnötes\nsrc/b.txt");
  pi.user("echo again > a.txt");
  assert.equal(await named("git commit -qa --amend -m y"), "a.txt");
  pi.user("echo later > later; git add later");
  assert.equal(await named("git switch -qc topic && git commit -qm z"), "later");
  for (const command of [
    "git reset -q HEAD~",
    "echo 2 > own; git commit -qm own own",
    "git rm -q --cached a.txt; git commit -qm untrack",
    "mkdir node_modules; touch node_modules/x; git add node_modules; git commit -qm x",
    "git switch -qf main; git merge -q topic",
  ]) {
    assert.equal(await named(command), undefined, command);
  }
});

test("ignored, oversized and moved-in files are named and not covered", async (t) => {
  const pi = await open(t, { changed: { ".env": "1", "data/x": "x", "data/y": "y", "node_modules/p/i.js": "" } });
  pi.user("truncate -s 17M big; echo only > ../download");
  await sleep(60);
  await pi.run("echo 2 > .env; mv big big2; mv ../download .; mv data/x kept; mkdir node_modules/q");
  assert.deepEqual(pi.last(), [
    ["data/x", "x", "absent"],
    ["kept", "absent", "x"],
  ]);
  assert.deepEqual(pi.uncovered(), [
    [".env", "ignored", "ignored"],
    ["big", "too-large", "absent"],
    ["big2", "absent", "too-large"],
    ["download", "absent", "moved-in"],
    ["node_modules", "ignored", "ignored"],
  ]);
});

test("submodules, nested repositories, linked worktrees and sparse checkouts are seen into", async (t) => {
  const pi = await open(t);
  makeRepo(join(pi.cwd, "../library"), { "s.txt": "s\n" });
  makeRepo(join(pi.cwd, "nested"), { "n.txt": "n\n" });
  pi.user("git -c protocol.file.allow=always submodule -q add ../library sub; git worktree add -q ../linked");
  await pi.run("rm -rf nested sub; git init -q app");
  assert.deepEqual(pi.last(), [
    ["app", "absent", "folder"],
    ["nested", "folder", "absent"],
    ["nested/n.txt", "n\n", "absent"],
    ["sub", "folder", "absent"],
    ["sub/s.txt", "s\n", "absent"],
  ]);
  assert.deepEqual(pi.uncovered(), [
    ["app/.git", "absent", "repository"],
    ["nested/.git", "repository", "absent"],
    ["sub/.git", "repository", "absent"],
  ]);
  const linked = await open(t, { world: pi.world, cwd: join(pi.cwd, "../linked") });
  linked.user("git sparse-checkout set --sparse-index none");
  await linked.run("echo 2 > a.txt; git sparse-checkout disable");
  assert.deepEqual(linked.last(), [
    ["a.txt", "a\n", "2\n"],
    ["src", "absent", "folder"],
    ["src/b.txt", "absent", "b\n"],
  ]);
});

test("outside git there is a first copy; in the home folder only the file tools are covered", async (t) => {
  const world = await makeWorld(t);
  const cwd = join(world.cwd, "../plain");
  writeFiles(cwd, { "a.txt": "a\n" });
  const plain = await open(t, { world, cwd });
  await plain.run("git init -q; echo 2 > a.txt");
  assert.deepEqual(plain.last(), [["a.txt", "a\n", "2\n"]]);
  const home = await open(t, { world, cwd: process.env.HOME });
  await home.run("ls");
  assert.deepEqual(home.all(), []);
  await home.callTools(["bash", { command: "echo x > x" }], ["write", { path: "y", content: "y" }]);
  assert.deepEqual([home.last(), home.all()[0].gaps], [[["y", "absent", "y"]], [{ why: "home" }]]);
});

test("past the bound, nothing is copied", async (t) => {
  const cwd = join((await makeWorld(t)).cwd, "../plain");
  mkdirSync(cwd);
  execSync("truncate -s 15M $(seq 18)", { cwd });
  const look = await new Tree(cwd, []).look();
  assert.deepEqual([(await look.record()).gaps, existsSync(storePath())], [[{ why: "too-big" }], false]);
});

test("a store that cannot be written blocks no call, and is tried again", async (t) => {
  const pi = await open(t, { changed: { "n.txt": "mine\n" } });
  writeFiles(storePath(), { contents: "" });
  await pi.run("echo 2 > a.txt");
  assert.deepEqual(pi.uncovered(), [["a.txt", "not-stored", "not-stored"]]);
  rmSync(storePath("contents"));
  await pi.run("rm n.txt");
  assert.deepEqual(pi.last(), [["n.txt", "mine\n", "absent"]]);
});

test("a background job is recorded up to its end", async (t) => {
  const pi = await open(t);
  await pi.tool("bash", { command: "until [ -e ../go ]; do sleep 0.05; done; echo 2 > a.txt", yield_time_ms: 1 });
  writeFileSync(join(pi.cwd, "../go"), "");
  await until(() => pi.all().length > 0);
  assert.deepEqual([pi.last(), pi.all()[0].changes[0].background], [[["a.txt", "a\n", "2\n"]], true]);
});

test("a job that is stopped with the conversation is recorded too", async (t) => {
  const pi = await open(t);
  const { sessionManager } = pi.session;
  const command = "until [ -e ../go ]; do sleep 0.05; done; echo 2 > a.txt; touch ../done; sleep 60";
  await pi.tool("bash", { command, yield_time_ms: 1 });
  writeFileSync(join(pi.cwd, "../go"), "");
  await until(() => existsSync(join(pi.cwd, "../done")));
  await pi.close();
  assert.deepEqual(pi.rows(checkpointsOf(pi.dock, sessionManager.getBranch())[0].changes), [["a.txt", "a\n", "2\n"]]);
});

test("a file that the run made elsewhere and moved in is covered, and so is one that is no longer ignored", async (t) => {
  const commands = ["echo 2 > ../draft; : > .gitignore; sleep 0.1", "mv ../draft a.txt; echo 2 > .env"];
  const script = ({ turn }) => (commands[turn] ? call("bash", { command: commands[turn] }) : "ok");
  const pi = await open(t, { script, changed: { ".env": "1\n" } });
  await pi.session.prompt("go");
  assert.deepEqual(pi.last(), [
    [".env", "1\n", "2\n"],
    [".gitignore", committed[".gitignore"], ""],
    ["a.txt", "a\n", "2\n"],
  ]);
});

test("with the sandbox on, the record is the same", async (t) => {
  const pi = await open(t, { features: [...features, "sandbox"], settings: { drydock: { sandbox: "workspace" } } });
  await pi.run("echo 2 > a.txt; echo 2 > .env");
  assert.deepEqual([pi.last(), pi.uncovered()], [[["a.txt", "a\n", "2\n"]], [[".env", "absent", "ignored"]]]);
});

test("our own calls and lanes in the user's tree are recorded; a permit that never ends takes nothing", async (t) => {
  const pi = await open(t);
  await permitCommand(pi.dock, { command: "git commit" });
  pi.user("echo user > a.txt");
  const act = async (name, cwd, options) => {
    const call = {
      tool: "swarm",
      input: { action: "merge" },
      effects: options.lane ? { writes: [join(cwd, name)] } : { changes: "project" },
    };
    const { notesOn } = await permit(pi.dock, call, options);
    writeFiles(cwd, { [name]: name });
    await notesOn({ text: "", isError: false });
  };
  const worktree = `${pi.cwd}-swarm/lane`;
  await act("merged", pi.cwd, { typed: true });
  await act("shared", pi.cwd, { lane: { label: "l", writeRoot: pi.cwd } });
  await act("apart", worktree, { lane: { label: "l", writeRoot: worktree } });
  assert.deepEqual(
    pi.all().map(({ changes }) => pi.rows(changes)),
    [[["merged", "absent", "merged"]], [["shared", "absent", "shared"]]],
  );
  assert.equal(pi.all()[0].title, "/swarm merge");
});

test("checkpoints follow the branch and survive a restart, with their marks", async (t) => {
  const world = await makeWorld(t, { committed });
  const sessionManager = SessionManager.create(world.cwd, join(world.cwd, "sessions"));
  const pi = await open(t, { world, sessionManager });
  await pi.run("echo 1 > a.txt");
  const leaf = sessionManager.getLeafId();
  await pi.run("mkdir many; cd many; touch $(seq 30)");
  const [first, second] = pi.all();
  assert.deepEqual([first.changes.length, second.changes.length], [1, 31]);
  await markUndone(pi.dock, [second.id], first.changes);
  await pi.close();
  const again = await open(t, { world, sessionManager: SessionManager.open(sessionManager.getSessionFile()) });
  assert.deepEqual(
    again.all().map(({ undone }) => undone?.written),
    [undefined, first.changes],
  );
  await markRedone(again.dock, [second.id], []);
  assert.deepEqual(again.all(), [first, second]);
  await again.session.navigateTree(leaf);
  assert.deepEqual(again.all(), [first]);
});

test("another rule shares the looks, with undo on or off, and may have ignored files held", async (t) => {
  for (const enabled of [true, false]) {
    const pi = await open(t, { changed: { ".env": "1\n" }, settings: { drydock: { undo: { enabled } } } });
    const records = [];
    const decided = (facts) => async () => {
      const watch = await watchCall(pi.dock, facts, { thorough: true });
      return { after: async (outcome) => void records.push(await watch.after(outcome)) };
    };
    gateOf(pi.dock).addRule({ name: "other", judge: (facts) => ({ outcome: "run", decided: decided(facts) }) });
    const looks = t.mock.method(Tree.prototype, "look");
    await pi.run("echo 2 > .env");
    assert.deepEqual(pi.rows(records[0].changes), [[".env", "1\n", "2\n"]]);
    assert.deepEqual([looks.mock.callCount(), pi.all().length, pi.last()], [2, Number(enabled), []]);
    looks.mock.restore();
  }
});

test("contents expire by age, and the oldest go when the store is too large", async (t) => {
  await makeWorld(t);
  const ids = [20, 3, 2, 0].map((days) => {
    const id = addContent(Buffer.alloc(1 << 20, days));
    const time = new Date(Date.now() - days * 86_400_000);
    utimesSync(contentPath(id), time, time);
    return id;
  });
  const kept = () => ids.map((id) => readContent(id) !== undefined);
  await sweep({ days: 14, megabytes: 100 });
  assert.deepEqual(kept(), [false, true, true, true]);
  await sweep({ days: 14, megabytes: 2.5 });
  assert.deepEqual(kept(), [false, false, true, true]);
});
