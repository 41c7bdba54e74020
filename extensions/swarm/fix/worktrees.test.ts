import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sleeper, withoutSandbox } from "../../../test/support/sandbox.ts";
import { openSession } from "../../../test/support/session.ts";
import { asked, DIRTY, finds, fixers, fixItems, savedReport, write } from "../../../test/support/swarm.ts";
import { call, sampleGit, writeFiles } from "../../../test/support/world.ts";

const bash = (command) => call("bash", { command });
const lane = (pi, ...parts) => join(`${pi.cwd}-swarm`, ...parts);
const open = (t, steps, more = {}) => openSession(t, { script: fixers(steps), ...more });
const sh = (pi, command) => execFileSync("sh", ["-ec", command], { cwd: pi.cwd, encoding: "utf8", stdio: "pipe" });
const laneBranches = (pi) => pi.git("branch", "--list", "swarm/*");
const storedKb = (pi) => Number.parseInt(sh(pi, "du -sk .git"), 10);

test("clean keeps and names a lane's own repository, ignored output and filtered edit, but not caches or what set-up made", async (t) => {
  const steps = {
    Nested: [bash("git init -q app && echo x > app/main.js")],
    Ignored: [bash("mkdir out && echo x > out/result")],
    Edited: [bash("echo more >> local.cfg")],
    Large: [bash("head -c 6000000 /dev/urandom > dump")],
    Outputs: [bash("echo 'OUT 1' >> a.nb")],
    Caches: [bash("touch a.nb; mkdir __pycache__ out; touch __pycache__/a.pyc out/CACHEDIR.TAG out/blob")],
  };
  const pi = await open(t, steps, {
    committed: {
      ".gitignore": "out/\n*.cfg\n__pycache__/\n",
      ".gitattributes": "*.nb filter=strip\n",
      "a.nb": "cell\n",
    },
    changed: { "local.cfg": "mine\n" },
    settings: { drydock: { swarm: { copy: ["local.cfg"] } } },
  });
  pi.git("config", "filter.strip.clean", "sed /^OUT/d");
  const { text } = await pi.tool("swarm", fixItems(...Object.keys(steps)));
  assert.match(
    text,
    /nested: .*`app\/`.*ignored: .*`out\/`.*edited: .*`local\.cfg`.*large: .*`dump`.*outputs: .*`a\.nb`/s,
  );
  await pi.command("/swarm merge");
  await pi.command("/swarm clean");
  assert.deepEqual(readdirSync(lane(pi)), ["edited", "ignored", "large", "nested", "outputs"]);
  assert.ok(storedKb(pi) < 2000);
});

test("a repository that a lane has staged is kept after the merge", async (t) => {
  const commit = "git -C app -c user.name=L -c user.email=l@x commit -q --allow-empty -m x";
  const pi = await open(t, { A: [bash(`git init -q app && ${commit} && git add app`)] });
  withoutSandbox(pi);
  await pi.tool("swarm", fixItems("A"));
  await pi.command("/swarm merge");
  await pi.command("/swarm clean");
  assert.ok(existsSync(lane(pi, "a", "app", ".git")));
});

test("large untracked data is named, and reaches neither the lanes nor .git", async (t) => {
  const pi = await open(t, { A: [write("a", "a")] });
  pi.write({ "big.bin": randomBytes(6 << 20), "src/new.js": "new\n" });
  for (let n = 0; n < 30; n++) pi.write({ [`data/${n}/part`]: randomBytes(1 << 20) });
  const { text } = await pi.tool("swarm", fixItems("A"));
  assert.match(text, /did not get `big\.bin` .*`data\/`/);
  assert.doesNotMatch(text, /Warning/);
  const got = ["big.bin", "data", "src/new.js"].filter((path) => existsSync(lane(pi, "a", path)));
  assert.deepEqual(got, ["src/new.js"]);
  await pi.command("/swarm merge");
  assert.deepEqual([pi.read("a"), readdirSync(join(pi.cwd, "data")).length], ["a", 30]);
  assert.ok(storedKb(pi) < 2000);
});

test("a large tracked file keeps its new name, whether the user or a lane moves and edits it", async (t) => {
  const large = "data\n".repeat(1_200_000);
  const pi = await open(t, { A: [bash("mv mine lanes; echo lane >> lanes")] }, { committed: { large } });
  sh(pi, "mv large mine");
  await pi.tool("swarm", fixItems("A"));
  await pi.command("/swarm merge");
  assert.deepEqual([pi.read("lanes") === `${large}lane\n`, existsSync(join(pi.cwd, "mine"))], [true, false]);
});

for (const filter of ["clean", "smudge"]) {
  test(`Esc does not wait for a ${filter} filter that hangs, and leaves no branch`, async (t) => {
    const slow = sleeper();
    const pi = await open(t, {}, { changed: { ".gitattributes": "*.x filter=x\n", "new.x": "x" } });
    pi.git("config", `filter.x.${filter}`, slow.command);
    const running = pi.tool("swarm", fixItems("A", "B"));
    const pid = await slow.pid();
    t.after(() => slow.find() && process.kill(pid));
    await pi.session.abort();
    await running;
    assert.deepEqual([laneBranches(pi), existsSync(lane(pi))], ["", false]);
  });
}

test("a checkout that fails leaves no branch, folder or record", async (t) => {
  const pi = await open(t, {}, { committed: { ".gitattributes": "*.x filter=x\n", "a.x": "x" } });
  sh(pi, "git config filter.x.clean cat; git config filter.x.smudge false; git config filter.x.required true");
  assert.equal((await pi.tool("swarm", fixItems("A", "B"))).isError, true);
  const { details } = await pi.tool("swarm", { action: "status" });
  assert.deepEqual([laneBranches(pi), existsSync(lane(pi)), details.lanes], ["", false, []]);
});

for (const [name, setUp] of [
  ["git-crypt", "git-crypt init; echo '*.dat filter=git-crypt diff=git-crypt' > .gitattributes"],
  ["Git LFS", "git lfs install --local; git lfs track '*.dat'"],
]) {
  test(`lanes work with ${name}, and no plain text gets into git's objects`, async (t) => {
    const pi = await open(t, { A: [bash("sed -i s/one/lane/ s.dat; echo fresh > n.dat; git status --short")] });
    pi.write({ "s.dat": "one\n2\n3\n4\nplain\n" });
    sh(pi, `${setUp}; git add .; git -c user.name=S -c user.email=s@x commit -qm data`);
    const { details } = await pi.tool("swarm", fixItems("A"));
    assert.deepEqual(details.lanes[0].files, ["n.dat", "s.dat"]);
    assert.match(asked(pi, "fixer").at(-1).last, /M s\.dat/);
    pi.write({ "s.dat": "one\n2\n3\n4\nplain, mine\n" });
    await pi.command("/swarm merge");
    assert.deepEqual(["s.dat", "n.dat"].map(pi.read), ["lane\n2\n3\n4\nplain, mine\n", "fresh\n"]);
    assert.doesNotMatch(sh(pi, "git cat-file --batch-all-objects --batch"), /plain/);
    await pi.command("/swarm clean");
    assert.deepEqual([laneBranches(pi), sh(pi, "git cat-file --filters HEAD:s.dat")], ["", "one\n2\n3\n4\nplain\n"]);
  });
}

test("under a read-only parent folder, lanes work in the home folder and are confined there", async (t) => {
  const pi = await open(t, {}, { folder: "locked/project" });
  pi.world.script = fixers({ A: [write("a", "a"), bash(`echo b > b; echo x > ${pi.cwd}/stray`)] });
  chmodSync(join(pi.home, "locked"), 0o555);
  pi.world.cleanup(() => chmodSync(join(pi.home, "locked"), 0o755));
  await pi.tool("swarm", fixItems("A"));
  assert.deepEqual(readdirSync(join(pi.home, "locked")), ["project"]);
  assert.equal(sampleGit(join(pi.home, ".drydock-worktrees", lane(pi, "a")), "branch", "--show-current"), "swarm/a");
  await pi.command("/swarm merge");
  assert.deepEqual([pi.read("a"), pi.read("b"), existsSync(join(pi.cwd, "stray"))], ["a", "b\n", false]);
  await pi.command("/swarm clean");
  assert.equal(laneBranches(pi), "");
});

test("review, fix and merge go on past unreadable files, and name them", async (t) => {
  const pi = await openSession(t, { ...DIRTY, committed: { ...DIRTY.committed, tracked: "x" }, script: finds() });
  pi.write({ untracked: "x", tracked: "changed" });
  for (const name of ["untracked", "tracked"]) chmodSync(join(pi.cwd, name), 0);
  const { details } = await pi.tool("swarm", { action: "review" });
  assert.deepEqual(savedReport(pi, details.runId).omitted, [
    { path: "untracked", why: "unreadable" },
    { path: "tracked", why: "unreadable" },
  ]);
  pi.world.script = fixers({ A: [write("a", "a")] });
  assert.match((await pi.tool("swarm", fixItems("A"))).text, /`untracked` \(unreadable\), `tracked` \(unreadable\)/);
  await pi.command("/swarm merge");
  assert.equal(pi.read("a"), "a");
});

test("a record without today's optional fields is merged and cleaned", async (t) => {
  const pi = await open(t, { A: [write("a", "a")] });
  await pi.tool("swarm", fixItems("A"));
  const path = pi.data("swarm", "worktrees.json");
  const isNew = (key) => ["id", "keepsModes", "readyAt"].includes(key);
  writeFileSync(
    path,
    JSON.stringify(JSON.parse(readFileSync(path, "utf8"), (key, it) => (isNew(key) ? undefined : it))),
  );
  writeFiles(lane(pi, "a"), { b: "b" });
  await pi.command("/swarm merge");
  await pi.command("/swarm clean");
  assert.deepEqual([pi.read("a"), pi.read("b"), laneBranches(pi)], ["a", "b", ""]);
});
