import assert from "node:assert/strict";
import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { junkAmong } from "../../lib/domain/junk.ts";
import { defaultSettings } from "../../lib/session/settings/schema.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld, writeFiles } from "../../test/support/world.ts";

async function open(t, options) {
  const pi = await openSession(t, { committed: { "src/a.js": "a\n", "lib/b.js": "b\n" }, ...options });
  writeFiles(pi.home, { ".gitconfig": "[user]\nname = Sample\nemail = sample@example.com\n[alias]\nci = commit\n" });
  const run = async (command) => (await pi.tool("bash", { command })).text;
  return Object.assign(pi, { run, commits: () => Number(pi.git("rev-list", "--count", "HEAD")) });
}

test("junk is named by the list, unless the repository tracks it", async (t) => {
  const { cwd } = await makeWorld(t, { committed: { "tools/build/a.js": "", "kept.log": "" } });
  const junk = ["a/node_modules/b/c", "Dist/x", "a b.LOG", "x/.DS_Store", "tools/build/x.log", "node_modules"];
  const fine = ["tools/build/a.js", "tools/build/new.js", "kept.log", "scripts/build", "distant/x", ".gitignore"];
  assert.deepEqual(await junkAmong(cwd, [...junk, ...fine], defaultSettings().scope.junk), junk);
  assert.deepEqual(await junkAmong(cwd, ["out/a", "x/out/a", "x/tmp/a", "a.log"], ["/out", " tmp/ "]), [
    "out/a",
    "x/tmp/a",
  ]);
  assert.deepEqual(await junkAmong(cwd, junk, []), []);
});

test("however the commit is made, it is stopped first", async (t) => {
  const changed = { "lib/b.js": "2", "src/ci.sh": "git commit -am x" };
  const pi = await open(t, { changed, ui: false });
  t.mock.method(console, "error", () => {});
  await pi.command("/scope src");
  for (const command of [
    "git commit -am x",
    "git commit -m x lib/b.js",
    "true; git commit --no-verify -am x",
    "true; git -c core.hooksPath=/dev/null commit -am x",
    "cd src && git -C ../lib ci -am x",
    "sh src/ci.sh",
    "true; /usr/bin/git commit -am x",
    "PATH=/usr/bin:/bin; true; git commit -am x",
    "true; git commit --amend -am x",
    "git add -A && git commit -m x",
  ]) {
    assert.match(await pi.run(command), /would contain.*lib\/b\.js \(out of scope\)/s, command);
    assert.equal(pi.git("log", "--format=%s"), "Start", command);
  }
});

test("a foreseen commit shares the gate's one dialog, and a yes covers only what it showed", async (t) => {
  const pi = await open(t, { changed: { "dist/x.js": "" } });
  gateOf(pi.dock).addRule({ name: "other", judge: () => ({ outcome: "ask", reason: "Other." }) });
  pi.screen.answer = ({ title }) => (title.includes("late.log (junk)") ? "Reject" : "Allow once");
  await pi.run("git add -A && git commit -m x");
  assert.deepEqual([pi.commits(), pi.screen.dialogs.length], [2, 1]);
  assert.match(pi.screen.dialogs[0].title, /Other\.\nThe commit would contain dist\/x\.js \(junk\)/);
  pi.write({ "early.log": "" });
  await pi.run("git add -A && git commit -m x; touch late.log; git add -A; git commit -m y");
  assert.equal(pi.git("log", "--format=%s"), "x\nx\nStart");
});

test("the user may allow a commit as git makes it, and unstaging needs no leave", async (t) => {
  const pi = await open(t);
  await pi.run("touch a.log src/n.js; git add -A");
  await pi.run("git reset -q a.log && git commit -m x");
  assert.deepEqual([pi.commits(), pi.screen.dialogs.length], [2, 0]);
  pi.screen.answer = () => "Allow once";
  await pi.run("touch b.log; git add b.log; git commit -m y");
  assert.deepEqual([pi.commits(), pi.screen.dialogs.length], [3, 1]);
});

test("the setting replaces the list, also for a first commit in another folder", async (t) => {
  const pi = await open(t, { settings: { drydock: { scope: { junk: ["*.tmp"] } } } });
  const told = await pi.run("git init -q ~/new; cd ~/new; touch a.tmp a.log; git add .; git commit -m x");
  assert.match(told, /stopped.*<files>\na\.tmp \(junk\)\n</s);
});

for (const folder of [".git/hooks", ".husky"]) {
  test(`the user's hooks in ${folder} still run and refuse, and none is added`, async (t) => {
    const pi = await open(t);
    const names = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
    for (const name of names) {
      pi.write({ [`${folder}/${name}`]: `#!/bin/sh\necho ${name} >> ~/ran\n[ -z "$1" ] || ! grep -q bad "$1"\n` });
      chmodSync(join(pi.cwd, folder, name), 0o755);
    }
    if (folder === ".husky") pi.git("config", "core.hooksPath", folder);
    const state = () => [readdirSync(join(pi.cwd, ".git/hooks")), pi.read(".git/config")];
    const before = state();
    assert.match(
      await pi.run("git commit --allow-empty -m good; git rev-parse --git-path hooks"),
      new RegExp(`^${folder}$`, "m"),
    );
    assert.equal(pi.read("../ran"), `${names.join("\n")}\n`);
    await pi.run("git commit --allow-empty -m bad");
    assert.deepEqual([pi.commits(), state()], [2, before]);
  });
}

test("what a merge brings is not the commit's doing, nor is a test suite's own repository", async (t) => {
  const pi = await open(t, {
    changed: { "../suite.sh": "git init -q ~/t; cd ~/t; touch a.log; git add .; git commit -m fixture" },
  });
  pi.git("checkout", "-qb", "other");
  pi.write({ "lib/b.js": "2" });
  pi.git("commit", "-qam", "other");
  pi.git("checkout", "-q", "main");
  await pi.command("/scope src");
  await pi.run("git merge --no-ff --no-commit other; git commit -m merged");
  assert.match(await pi.run("sh ~/suite.sh"), /root-commit.*fixture/);
  assert.deepEqual([pi.commits(), pi.screen.dialogs.length], [3, 0]);
});
