// Real git and real bubblewrap. Each program of the repository tries to leave a mark in the throwaway home.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sleeper } from "../../../test/support/sandbox.ts";
import { openSession } from "../../../test/support/session.ts";
import { fixers, fixItems, write } from "../../../test/support/swarm.ts";
import { alive, call, makeRepo, makeWorld, sampleGit, until, writeFiles } from "../../../test/support/world.ts";
import { git, tryGit } from "./git.ts";
import { snapshot } from "./snapshot.ts";
import { checkOutWorktree } from "./worktree.ts";

const ROT13 = "tr a-z n-za-m";
const marks = ({ home }) => readdirSync(home).filter((name) => name.startsWith("mark-"));

async function open(t, sandbox, options = {}) {
  const pi = await openSession(t, { features: ["sandbox"], ...options, settings: { drydock: { sandbox } } });
  writeFiles(pi.home, { ".gitconfig": "[user]\nname = Ann\nemail = ann@example.com\n" });
  return Object.assign(pi, { mark: (name) => `touch ${pi.home}/mark-${name} 2>/dev/null` });
}

/** A filter like git-crypt's, with a store like that of Git LFS. */
function encrypt(pi, script = `${pi.mark("filter")}; ${ROT13}`) {
  pi.write({ ".git/store/log": "", ".gitattributes": "*.txt filter=x\n", "s.txt": "secret\n" });
  const store = `echo >> ${pi.cwd}/.git/store/log || exit 1`;
  for (const key of ["clean", "smudge"]) pi.git("config", `filter.x.${key}`, `${store}; ${script}`);
}

for (const mode of ["workspace", "read-only", "strict"]) {
  test(`under ${mode} filters run confined, and snapshots and worktrees are right`, async (t) => {
    const pi = await open(t, mode);
    encrypt(pi, `${pi.mark("filter")}; (echo >> ${pi.cwd}/.git/config; touch ${pi.cwd}/made) 2>/dev/null; ${ROT13}`);
    const config = pi.read(".git/config");
    const tree = await snapshot(pi.cwd);
    assert.equal(pi.git("show", `${tree}:s.txt`), "frperg");
    const commit = pi.git("commit-tree", "-m", "x", tree);
    const path = `${pi.cwd}-swarm/a`;
    await checkOutWorktree(pi.cwd, ["-b", "swarm/a"], path, commit);
    assert.equal(readFileSync(join(path, "s.txt"), "utf8"), "secret\n");
    assert.equal(await git(path, ["status", "--short"]), "");
    assert.deepEqual([marks(pi), pi.read(".git/config"), existsSync(join(pi.cwd, "made"))], [[], config, false]);
  });
}

test("programs from an include, a submodule and a transport are confined, and run freely with the sandbox off", async (t) => {
  const pi = await open(t, "workspace", {
    committed: { "a.js": "1\n", "b.js": "1\n" },
    changed: { "a.js": "2\n", "b.js": "2\n" },
  });
  const inner = makeRepo(join(pi.cwd, "inner"), { "c.js": "1" });
  pi.git("add", "inner");
  writeFiles(inner, { ".git/info/attributes": "* filter=y\n" });
  sampleGit(inner, "config", "filter.y.clean", `${pi.mark("submodule")}; cat`);
  utimesSync(join(inner, "c.js"), 1, 1);
  pi.write({
    ".gitattributes": "a.js diff=t\nb.js diff=e\n",
    more: `[diff "t"]\ntextconv = "${pi.mark("textconv")}; cat"\n[diff "e"]\ncommand = "${pi.mark("diff")}; true"\n`,
  });
  pi.git("config", "include.path", "../more");
  pi.git("remote", "add", "origin", inner);
  pi.git("config", "remote.origin.uploadpack", `${pi.mark("transport")}; git-upload-pack`);
  const runAll = async () => {
    for (const args of [["diff"], ["status"], ["ls-remote", "origin"]]) await git(pi.cwd, args);
  };
  await runAll();
  assert.deepEqual(marks(pi), []);
  await pi.command("/sandbox off");
  await runAll();
  assert.deepEqual(marks(pi), ["mark-diff", "mark-submodule", "mark-textconv", "mark-transport"]);
});

test("a filter that the sandbox breaks fails the call, though git would go on without it", async (t) => {
  const pi = await open(t, "strict");
  writeFiles(pi.home, { key: "" });
  encrypt(pi, `cat ${pi.home}/key && ${ROT13}`);
  await assert.rejects(git(pi.cwd, ["add", "--all"]), /filter.*sandbox/);
  assert.equal(pi.git("ls-files"), "a.js");
  pi.git("add", "--all");
  pi.git("commit", "-qm", "x");
  await assert.rejects(checkOutWorktree(pi.cwd, ["--detach"], `${pi.cwd}-swarm/a`, "HEAD"), /filter/);
  assert.equal(existsSync(`${pi.cwd}-swarm/a`), false);
});

test("under strict the user's included settings and ignore file hold, and a filter may have one direction", async (t) => {
  const pi = await open(t, "strict", {
    changed: { ".gitattributes": "*.txt filter=x\n", "s.txt": "secret\n", private: "" },
  });
  writeFiles(pi.home, {
    ".gitconfig": "[include]\npath = ~/dotfiles/git\n",
    "dotfiles/git": `[core]\nexcludesFile = ~/dotfiles/ignore\n[filter "x"]\nclean = ${ROT13}\n`,
    "dotfiles/ignore": "private\n",
  });
  await git(pi.cwd, ["add", "--all"]);
  assert.equal(pi.git("ls-files"), ".gitattributes\na.js\ns.txt");
  assert.equal(await git(pi.cwd, ["cat-file", "--filters", ":s.txt"]), "frperg");
});

test("any live session's sandbox holds, unless the caller names its own", async (t) => {
  const world = await makeWorld(t);
  const [free, held] = [await open(t, "off", { world }), await openSession(t, { world, features: ["sandbox"] })];
  await held.command("/sandbox workspace");
  const run = (name, options = {}) => tryGit(world.cwd, ["-c", `alias.x=!${free.mark(name)}`, "x"], options);
  await run("unknown");
  await run("named", { sandbox: { mode: "off", hidden: [] } });
  await held.close();
  await run("later");
  assert.deepEqual(marks(world), ["mark-later", "mark-named"]);
});

test("stopping a confined git ends its filter and leaves no lock", async (t) => {
  const pi = await open(t, "workspace");
  const child = sleeper();
  encrypt(pi, child.command);
  const stop = new AbortController();
  const adding = git(pi.cwd, ["add", "--all"], { signal: stop.signal });
  const pid = await child.pid();
  stop.abort();
  await assert.rejects(adding);
  await until(() => !alive(pid) && !existsSync(join(pi.cwd, ".git/index.lock")));
});

test("with the sandbox off, a filter's script that a lane rewrote stays confined and moves no branch", async (t) => {
  const script = "touch ~/mark-lane; git update-ref refs/heads/moved HEAD; cat";
  const steps = [
    write("clean.sh", script),
    write(".gitattributes", "*.js filter=x\n"),
    call("bash", { command: "echo two > a.js" }),
  ];
  const pi = await openSession(t, {
    features: ["swarm"],
    committed: { "a.js": "one\n", "clean.sh": "cat" },
    script: fixers({ A: steps }),
  });
  pi.git("config", "filter.x.clean", "sh clean.sh");
  assert.match((await pi.tool("swarm", fixItems("A"))).text, /a: done · 3 files/);
  assert.deepEqual([marks(pi), pi.git("branch", "--list", "moved")], [[], ""]);
});

test("a lane is merged through a confined filter and merge driver", async (t) => {
  const committed = { "m.log": "base\n", ".git/info/attributes": "*.log merge=both\n" };
  const script = fixers({ A: [write("m.log", "lane\n"), write("s.txt", "changed\n")] });
  const pi = await open(t, "workspace", { features: ["swarm", "sandbox"], committed, script });
  encrypt(pi);
  pi.git("config", "merge.both.driver", `${pi.mark("driver")}; cat %B >> %A`);
  await pi.tool("swarm", fixItems("A"));
  pi.write({ "m.log": "user\n" });
  assert.match(await pi.command("/swarm merge"), /Merged 1 of 1/);
  assert.deepEqual([pi.read("m.log"), pi.read("s.txt"), marks(pi)], ["user\nlane\n", "changed\n", []]);
});

test("/commit runs its hooks in the sandbox", async (t) => {
  const pi = await open(t, "workspace", {
    features: ["commit", "sandbox"],
    script: () => "Change a",
    changed: { "a.js": "two\n" },
  });
  pi.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${pi.mark("hook")}; echo formatted > a.js; git add a.js\n` });
  chmodSync(join(pi.cwd, ".git/hooks/pre-commit"), 0o755);
  pi.git("add", "a.js");
  pi.screen.answer = (it) => (it.kind === "editor" ? it.body : true);
  await pi.command("/commit");
  assert.deepEqual([pi.git("show", "HEAD:a.js"), marks(pi)], ["formatted", []]);
});
